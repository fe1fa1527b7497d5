package keyspace

import (
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

func (c *Commands) readString(key string, f func(s value.String)) error {
	var r engine.Reading
	found, err := c.access.Read(&r, key, value.StringKind)
	if found {
		f(value.StringOf(&r.Stored))
		r.Close()
	}
	return err
}

// editString runs f on the string at key, unless the key is missing.
func editString[R any](c *Commands, key string, f func(k *engine.Key, s value.String) R) (R, error) {
	return write(c, key, func(k *engine.Key) (r R, err error) {
		e, err := k.Lookup(value.StringKind)
		if e != nil {
			r = f(k, value.StringOf(e.Value()))
		}
		return r, err
	})
}

// Get returns the string at key, or false if there is none.
//
// Cost: O(1), or O(n) once it has been edited in place. Redis: GET.
func (c *Commands) Get(key string) (val string, ok bool, err error) {
	var r engine.Reading
	if ok, err = c.access.Read(&r, key, value.StringKind); ok {
		val = r.Text()
		r.Close()
	}
	return val, ok, err
}

// Set makes key a string that expires after ttl, whatever it was. A ttl of 0
// means no deadline, and a negative one is [ErrInvalidTTL].
//
// Cost: O(n) to copy the value. Redis: SET, SETEX, PSETEX.
func (c *Commands) Set(key, val string, ttl time.Duration) error {
	c = c.forOutline()
	if ttl < 0 {
		return badArgument(key, positive(ttl))
	}
	return c.access.Write(key, func(k *engine.Key) error {
		if ttl == 0 {
			return k.PutText(val, value.Never)
		}
		return k.PutText(val, k.Now()+after(ttl).millis)
	})
}

// SetNX is [Commands.Set] if key is missing, and reports whether it was. With a
// random token as the value it takes a lock, which [Commands.ExpireIfEqual]
// extends and [Commands.DelIfEqual] releases.
//
// Cost: O(n) to copy the value. Redis: SETNX, SET with NX.
func (c *Commands) SetNX(key, val string, ttl time.Duration) (bool, error) {
	r, err := c.SetWith(key, val, SetOptions{NX: true, TTL: ttl})
	return r.Written, err
}

// GetSet is [Commands.Set] with no deadline, and returns the string it replaced.
//
// Cost: O(n) to copy the value. Redis: GETSET.
func (c *Commands) GetSet(key, val string) (old string, ok bool, err error) {
	r, err := c.SetWith(key, val, SetOptions{Get: true})
	return r.Old.Value, r.Old.OK, err
}

// SetOptions are the options of [Commands.SetWith]. Set at most one of the
// conditions, and at most one of TTL, Deadline and KeepTTL.
type SetOptions struct {
	NX          bool    // only if the key is missing
	XX          bool    // only if it exists
	IfEqual     *string // only if it holds this string
	IfNotEqual  *string // only if it is missing or holds another
	IfDigest    *uint64 // only if its [Commands.Digest] is this
	IfNotDigest *uint64 // only if it is missing or has another

	TTL      time.Duration // expire after this long
	Deadline time.Time     // expire then; a time in the past deletes the key
	KeepTTL  bool          // keep the deadline that the key has

	Get bool // return the old string
}

// SetResult is the result of [Commands.SetWith].
type SetResult struct {
	Written bool          // whether the condition held
	Old     Maybe[string] // with [SetOptions.Get], the string that was there
}

// SetWith is [Commands.Set] with options. With Get or a condition on the value, a
// key of another type is [ErrWrongType].
//
// Cost: O(n) to copy the value. Redis: SET.
func (c *Commands) SetWith(key, val string, opts SetOptions) (SetResult, error) {
	compared := comparison{opts.IfEqual, opts.IfNotEqual, opts.IfDigest, opts.IfNotDigest}
	kind, conflict := compared.kind(opts.NX, opts.XX)
	x, err := chooseExpiry(opts.TTL, opts.Deadline, maxKeyDeadline, opts.KeepTTL, sameDeadline, noDeadline)
	if err := badArgument(key, conflict, err); err != nil {
		return SetResult{}, err
	}
	if opts.Get || kind == value.StringKind {
		kind = value.StringKind
	} else {
		c = c.forOutline()
	}
	return write(c, key, func(k *engine.Key) (r SetResult, err error) {
		e, err := k.Lookup(kind)
		if opts.Get && e != nil {
			r.Old = maybe(value.StringOf(e.Value()).Text(), true)
		}
		if err != nil || opts.NX && e != nil || opts.XX && e == nil || !compared.holds(e) {
			return r, err
		}
		r.Written = true
		return r, x.putText(k, val)
	})
}

// putText makes k a string with this expiry, or deletes it if that has passed.
func (x expiry) putText(k *engine.Key, val string) error {
	old := int64(value.Never)
	if x.how == sameDeadline {
		old = k.Entry().Deadline()
	}
	deadline, passed := x.resolve(k, old)
	if passed {
		k.Delete()
		return nil
	}
	return k.PutText(val, deadline)
}

// GetDel deletes the string at key and returns it.
//
// Cost: as Get. Redis: GETDEL.
func (c *Commands) GetDel(key string) (val string, ok bool, err error) {
	return unpack(editString(c, key, func(k *engine.Key, s value.String) Maybe[string] {
		return maybe(s.Text(), k.Delete())
	}))
}

// GetExOptions say what [Commands.GetExWith] and [Commands.HGetExWith] do to a
// deadline. Set at most one; with none, it stays.
type GetExOptions struct {
	TTL      time.Duration // expire after this long
	Deadline time.Time     // expire then; a time in the past deletes
	Persist  bool          // never expire
}

func (o GetExOptions) expiry(latest int64) (expiry, error) {
	return chooseExpiry(o.TTL, o.Deadline, latest, o.Persist, noDeadline, sameDeadline)
}

// GetEx is [Commands.Get], and makes the key expire after a positive ttl.
//
// Cost: as Get. Redis: GETEX.
func (c *Commands) GetEx(key string, ttl time.Duration) (val string, ok bool, err error) {
	if err := positive(ttl); err != nil {
		return "", false, badArgument(key, err)
	}
	return c.GetExWith(key, GetExOptions{TTL: ttl})
}

// GetExWith is [Commands.GetEx] with options.
//
// Cost: as Get. Redis: GETEX.
func (c *Commands) GetExWith(key string, opts GetExOptions) (val string, ok bool, err error) {
	x, err := opts.expiry(maxKeyDeadline)
	if err != nil {
		return "", false, badArgument(key, err)
	}
	return unpack(write(c, key, func(k *engine.Key) (Maybe[string], error) {
		e, err := k.Read(value.StringKind)
		if e == nil {
			return Maybe[string]{}, err
		}
		text := value.StringOf(e.Value()).Text()
		return maybe(text, x.applyTo(k, ExpireOptions{})), nil
	}))
}

// DelIfEqual deletes key if it holds val, and reports whether it did.
//
// Cost: O(n) to compare. Redis: DELEX with IFEQ.
func (c *Commands) DelIfEqual(key, val string) (bool, error) {
	return editString(c, key, func(k *engine.Key, s value.String) bool { return s.Equal(val) && k.Delete() })
}

// ExpireIfEqual makes key expire after a positive ttl if it holds val, and
// reports whether it did. It extends a lock only for its owner.
//
// Cost: O(n) to compare. Redis: a script.
func (c *Commands) ExpireIfEqual(key, val string, ttl time.Duration) (bool, error) {
	if err := positive(ttl); err != nil {
		return false, badArgument(key, err)
	}
	return editString(c, key, func(k *engine.Key, s value.String) bool {
		return s.Equal(val) && after(ttl).applyTo(k, ExpireOptions{})
	})
}

// MGet returns the strings at keys. A key of another type counts as missing.
//
// Cost: O(m). Redis: MGET.
func (c *Commands) MGet(keys ...string) ([]Maybe[string], error) {
	return readKeys(c, keys, func(op *engine.Op) ([]Maybe[string], error) {
		values := make([]Maybe[string], len(keys))
		for i, key := range keys {
			if e, _ := op.Handle(key).Read(value.StringKind); e != nil {
				values[i] = maybe(e.Text(), true)
			}
		}
		return values, nil
	})
}

// KeyValue is a key and the string for it.
type KeyValue struct {
	Key, Value string
}

// MSet is [Commands.Set] with no deadline for each pair, all at once.
//
// Cost: O(m). Redis: MSET.
func (c *Commands) MSet(pairs ...KeyValue) error {
	_, err := c.MSetExWith(MSetExOptions{}, pairs...)
	return err
}

// MSetNX is [Commands.MSet] if none of the keys exists, and reports whether so.
//
// Cost: O(m). Redis: MSETNX.
func (c *Commands) MSetNX(pairs ...KeyValue) (bool, error) {
	return c.MSetExWith(MSetExOptions{NX: true}, pairs...)
}

// MSetEx is [Commands.MSet], and makes the keys expire after a positive ttl.
//
// Cost: O(m). Redis: MSETEX.
func (c *Commands) MSetEx(ttl time.Duration, pairs ...KeyValue) error {
	if err := positive(ttl); err != nil {
		return err
	}
	_, err := c.MSetExWith(MSetExOptions{TTL: ttl}, pairs...)
	return err
}

// MSetExOptions are the options of [Commands.MSetExWith]. Set at most one of NX
// and XX, and at most one of TTL, Deadline and KeepTTL.
type MSetExOptions struct {
	NX bool // only if none of the keys exists
	XX bool // only if all of them do

	TTL      time.Duration // expire after this long
	Deadline time.Time     // expire then; a time in the past deletes the keys
	KeepTTL  bool          // keep the deadlines that they have
}

// MSetExWith is [Commands.MSetEx] with options, and reports whether its condition held.
//
// Cost: O(m). Redis: MSETEX.
func (c *Commands) MSetExWith(opts MSetExOptions, pairs ...KeyValue) (bool, error) {
	x, err := chooseExpiry(opts.TTL, opts.Deadline, maxKeyDeadline, opts.KeepTTL, sameDeadline, noDeadline)
	if opts.NX && opts.XX {
		err = invalidOptions("both NX and XX")
	}
	if err != nil {
		return false, err
	}
	keys := make([]string, 0, fewKeys)
	for _, pair := range pairs {
		keys = append(keys, pair.Key)
	}
	return writeKeys(c.forOutline(), keys, func(op *engine.Op) (bool, error) {
		for _, pair := range pairs {
			k := op.Handle(pair.Key)
			if err := k.Fits(len(pair.Value)); err != nil || opts.NX && k.Entry() != nil || opts.XX && k.Entry() == nil {
				return false, err
			}
		}
		for _, pair := range pairs {
			k := op.Handle(pair.Key)
			if err := x.putText(k, pair.Value); err != nil {
				return false, err
			}
		}
		return true, nil
	})
}
