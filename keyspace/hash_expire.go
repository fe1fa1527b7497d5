package keyspace

import (
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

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
	return expireEachAfter[value.Hash](c, key, ttl, opts, names)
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
	return expireEachAt[value.Hash](c, key, deadline, opts, names)
}

// HPersist removes the deadlines of fields.
//
// Cost: O(m log n). Redis: HPERSIST.
func (c *Commands) HPersist(key string, names ...string) ([]FieldOutcome, error) {
	return persistEach[value.Hash](c, key, names)
}

// HTTL is [Commands.TTL] for fields.
//
// Cost: O(m). Redis: HTTL, HPTTL.
func (c *Commands) HTTL(key string, names ...string) ([]FieldTTL, error) {
	return eachTTL(c, key, value.HashKind, names)
}

// HExpireTime is [Commands.ExpireTime] for fields.
//
// Cost: O(m). Redis: HEXPIRETIME, HPEXPIRETIME.
func (c *Commands) HExpireTime(key string, names ...string) ([]FieldDeadline, error) {
	return eachExpireTime(c, key, value.HashKind, names)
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
	return editEach(c, key, modify, names, func(h *value.Hash, k *engine.Key, name string) Maybe[string] {
		val := maybe(h.Get(name))
		expireElement(x, h, k, name, ExpireOptions{})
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
	return editTimed(c.forFields(fields), key, create, func(h *value.Hash, k *engine.Key) (bool, error) {
		if opts.NX || opts.XX {
			present := count(fields, func(f Field) bool { return h.Contains(f.Name) })
			if opts.NX && present > 0 || opts.XX && present < len(fields) {
				return false, nil
			}
		}
		deadline, passed := x.resolve(k, value.Never)
		for _, field := range fields {
			switch {
			case passed:
				h.Remove(k.Journal(), field.Name)
			case opts.KeepTTL:
				h.Set(k.Journal(), field.Name, field.Value)
			default:
				h.Put(k.Journal(), field.Name, field.Value, deadline)
			}
		}
		return true, nil
	})
}
