package keyspace

import (
	"fmt"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// FieldOutcome is what a change of deadline did to a field.
type FieldOutcome uint8

// The outcomes.
const (
	FieldMissing FieldOutcome = iota // there is no such field
	FieldSkipped                     // the condition failed, or there was no deadline to remove
	FieldUpdated                     // its deadline was set or removed
	FieldDeleted                     // the deadline had passed
)

// expireField is applyTo for a field.
func expireField(x expiry, h *value.Hash, k *engine.Key, name string, opts ExpireOptions) FieldOutcome {
	old, ok := h.LiveDeadline(name)
	if !ok {
		return FieldMissing
	}
	deadline, passed := x.resolve(k, old)
	switch {
	case !opts.allow(old, deadline):
		return FieldSkipped
	case passed:
		h.Remove(k.Journal(), name)
		return FieldDeleted
	}
	h.SetDeadline(k.Journal(), name, deadline)
	return FieldUpdated
}

// HExpire makes fields expire after ttl. A ttl of 0 deletes them, and a negative
// one is [ErrInvalidTTL]. A hash goes with its last field.
//
// Cost: O(m log n). Redis: HEXPIRE, HPEXPIRE.
func (c *Commands) HExpire(key string, ttl time.Duration, names ...string) ([]FieldOutcome, error) {
	return c.HExpireWith(key, ttl, ExpireOptions{}, names...)
}

// HExpireWith is [Commands.HExpire] under at most one condition.
//
// Cost: O(m log n). Redis: HEXPIRE, HPEXPIRE.
func (c *Commands) HExpireWith(key string, ttl time.Duration, opts ExpireOptions, names ...string) ([]FieldOutcome, error) {
	if ttl < 0 {
		return nil, badArgument(key, positive(ttl))
	}
	return c.expireFields(key, after(ttl), opts, names)
}

// HExpireAt is [Commands.HExpire] at a point in time, from 1970 on.
//
// Cost: O(m log n). Redis: HEXPIREAT, HPEXPIREAT.
func (c *Commands) HExpireAt(key string, deadline time.Time, names ...string) ([]FieldOutcome, error) {
	return c.HExpireAtWith(key, deadline, ExpireOptions{}, names...)
}

// HExpireAtWith is [Commands.HExpireAt] under at most one condition.
//
// Cost: O(m log n). Redis: HEXPIREAT, HPEXPIREAT.
func (c *Commands) HExpireAtWith(key string, deadline time.Time, opts ExpireOptions, names ...string) ([]FieldOutcome, error) {
	x, err := at(deadline, maxFieldDeadline)
	if deadline.Unix() < 0 {
		err = fmt.Errorf("%w: the deadline is before 1970", ErrInvalidTTL)
	}
	if err != nil {
		return nil, badArgument(key, err)
	}
	return c.expireFields(key, x, opts, names)
}

// HPersist removes the deadlines of fields.
//
// Cost: O(m log n). Redis: HPERSIST.
func (c *Commands) HPersist(key string, names ...string) ([]FieldOutcome, error) {
	return c.expireFields(key, expiry{how: noDeadline}, ExpireOptions{XX: true}, names)
}

func (c *Commands) expireFields(key string, x expiry, opts ExpireOptions, names []string) ([]FieldOutcome, error) {
	if count([]bool{opts.NX, opts.XX, opts.GT, opts.LT}, func(set bool) bool { return set }) > 1 {
		return nil, badArgument(key, invalidOptions("more than one of NX, XX, GT and LT"))
	}
	return editFields(c, key, modify, names, func(h *value.Hash, k *engine.Key, name string) FieldOutcome {
		return expireField(x, h, k, name, opts)
	})
}

// FieldTTL is how long a field has left.
type FieldTTL struct {
	TTL   time.Duration // 0 unless State is [Expiring]
	State TTLState
}

// HTTL is [Commands.TTL] for fields.
//
// Cost: O(m). Redis: HTTL, HPTTL.
func (c *Commands) HTTL(key string, names ...string) ([]FieldTTL, error) {
	return readFields(c, key, names, func(h *value.Hash, name string, now int64) (f FieldTTL) {
		if deadline, ok := h.LiveDeadline(name); ok {
			f.TTL, f.State = timeLeft(deadline, now)
		}
		return f
	})
}

// FieldDeadline is when a field expires.
type FieldDeadline struct {
	Deadline time.Time // zero unless State is [Expiring]
	State    TTLState
}

// HExpireTime is [Commands.ExpireTime] for fields.
//
// Cost: O(m). Redis: HEXPIRETIME, HPEXPIRETIME.
func (c *Commands) HExpireTime(key string, names ...string) ([]FieldDeadline, error) {
	return readFields(c, key, names, func(h *value.Hash, name string, _ int64) (f FieldDeadline) {
		if deadline, ok := h.LiveDeadline(name); ok {
			f.Deadline, f.State = deadlineTime(deadline)
		}
		return f
	})
}

// HGetEx is [Commands.HMGet], and makes the fields expire after a positive ttl.
//
// Cost: O(m log n). Redis: HGETEX.
func (c *Commands) HGetEx(key string, ttl time.Duration, names ...string) ([]Maybe[string], error) {
	if err := positive(ttl); err != nil {
		return nil, badArgument(key, err)
	}
	return c.HGetExWith(key, GetExOptions{TTL: ttl}, names...)
}

// HGetExWith is [Commands.HGetEx] with options.
//
// Cost: O(m log n). Redis: HGETEX.
func (c *Commands) HGetExWith(key string, opts GetExOptions, names ...string) ([]Maybe[string], error) {
	x, err := opts.expiry(maxFieldDeadline)
	if err != nil {
		return nil, badArgument(key, err)
	}
	return editFields(c, key, modify, names, func(h *value.Hash, k *engine.Key, name string) Maybe[string] {
		val := maybe(h.Get(name))
		expireField(x, h, k, name, ExpireOptions{})
		return val
	})
}

// HSetEx is [Commands.HSet] for fields that expire after a positive ttl.
//
// Cost: O(m log n). Redis: HSETEX.
func (c *Commands) HSetEx(key string, ttl time.Duration, fields ...Field) error {
	if err := positive(ttl); err != nil {
		return badArgument(key, err)
	}
	_, err := c.HSetExWith(key, HSetExOptions{TTL: ttl}, fields...)
	return err
}

// HSetExOptions are the options of [Commands.HSetExWith]. Set at most one of NX
// and XX, and at most one of the rest; with none, the fields never expire.
type HSetExOptions struct {
	NX bool // only if none of the fields exists; Redis's FNX
	XX bool // only if all of them do; Redis's FXX

	TTL      time.Duration // expire after this long
	Deadline time.Time     // expire then; a time in the past deletes the fields
	KeepTTL  bool          // keep the deadlines that they have
}

// HSetExWith is [Commands.HSetEx] with options, and reports whether its
// condition held.
//
// Cost: O(m log n). Redis: HSETEX.
func (c *Commands) HSetExWith(key string, opts HSetExOptions, fields ...Field) (bool, error) {
	x, err := chooseExpiry(opts.TTL, opts.Deadline, maxFieldDeadline, opts.KeepTTL, sameDeadline, noDeadline)
	if err := badArgument(key, err, ExpireOptions{NX: opts.NX, XX: opts.XX}.validate()); err != nil {
		return false, err
	}
	return editTimed(c, key, create, func(h *value.Hash, k *engine.Key) (bool, error) {
		if opts.NX || opts.XX {
			present := count(fields, func(f Field) bool { return h.Contains(f.Name) })
			if opts.NX && present > 0 || opts.XX && present < len(fields) {
				return false, nil
			}
		}
		for _, field := range fields {
			h.Set(k.Journal(), field.Name, field.Value)
			expireField(x, h, k, field.Name, ExpireOptions{})
		}
		return true, nil
	})
}
