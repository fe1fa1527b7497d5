package keyspace

import (
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/glob"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Type is what a key holds. A bitmap is a string, and a geo key a sorted set.
type Type uint8

// The types.
const (
	TypeNone   = Type(value.AnyKind)
	TypeString = Type(value.StringKind)
	TypeHash   = Type(value.HashKind)
	TypeList   = Type(value.ListKind)
	TypeSet    = Type(value.SetKind)
	TypeZSet   = Type(value.ZSetKind)
	TypeStream = Type(value.StreamKind)
)

// String returns Redis's name for t.
func (t Type) String() string {
	if t > TypeStream {
		return "unknown"
	}
	return [...]string{"none", "string", "hash", "list", "set", "zset", "stream"}[t]
}

// Type returns what key holds, or [TypeNone].
//
// Cost: O(1). Redis: TYPE.
func (c *Commands) Type(key string) (t Type, err error) {
	var r engine.Reading
	if ok, err := c.forOutline().glance(&r, key); !ok {
		return TypeNone, err
	}
	return Type(r.Form.Kind()), nil
}

// glance sets the form, the deadline and the size in r to those of key, if it exists.
func (c *Commands) glance(r *engine.Reading, key string) (ok bool, err error) {
	if ok, err = c.access.Read(r, key, value.AnyKind); ok {
		r.Close()
	}
	return ok, err
}

// Exists counts the keys that exist, a repeated one each time.
//
// Cost: O(m). Redis: EXISTS.
func (c *Commands) Exists(keys ...string) (int, error) {
	if len(keys) == 1 { // which has a quicker way in
		t, err := c.Type(keys[0])
		return min(int(t), 1), err
	}
	return readKeys(c.forOutline(), keys, func(op *engine.Op) (int, error) {
		return count(keys, func(key string) bool { return op.Handle(key).Entry() != nil }), nil
	})
}

// Del deletes keys and returns how many existed.
//
// Cost: O(m). Redis: DEL, UNLINK.
func (c *Commands) Del(keys ...string) (int, error) {
	c = c.forOutline()
	if len(keys) == 1 { // which has a quicker way in
		return write(c, keys[0], func(k *engine.Key) (int, error) {
			return count(keys, func(string) bool { return k.Delete() }), nil
		})
	}
	return writeKeys(c, keys, func(op *engine.Op) (int, error) {
		return count(keys, func(key string) bool { return op.Handle(key).Delete() }), nil
	})
}

// Rename moves the value and deadline of src to dst, replacing anything there.
// A missing src is [ErrNoSuchKey].
//
// Cost: O(1). Redis: RENAME.
func (c *Commands) Rename(src, dst string) error {
	_, err := c.rename(src, dst, true)
	return err
}

// RenameNX is [Commands.Rename] unless dst exists, and reports whether it moved.
//
// Cost: O(1). Redis: RENAMENX.
func (c *Commands) RenameNX(src, dst string) (bool, error) { return c.rename(src, dst, false) }

func (c *Commands) rename(src, dst string, replace bool) (bool, error) {
	return writeKeys(c, []string{src, dst}, func(op *engine.Op) (bool, error) {
		from, to := op.Handle(src), op.SecondHandle(dst)
		if from.Entry() == nil {
			return false, ErrNoSuchKey
		}
		if src == dst || !replace && to.Entry() != nil {
			return false, nil
		}
		return true, from.MoveTo(to)
	})
}

// CopyOptions are the options of [Commands.CopyWith].
type CopyOptions struct {
	Replace bool // copy even if dst exists
}

// Copy gives dst a copy of the value and deadline of src, and reports whether
// it did: it does not if src is missing or dst exists.
//
// Cost: O(n). Redis: COPY.
func (c *Commands) Copy(src, dst string) (bool, error) { return c.CopyWith(src, dst, CopyOptions{}) }

// CopyWith is [Commands.Copy] with options.
//
// Cost: O(n). Redis: COPY.
func (c *Commands) CopyWith(src, dst string, opts CopyOptions) (bool, error) {
	if src == dst {
		return false, badArgument(src, ErrSameKey)
	}
	return writeKeys(c, []string{dst, src}, func(op *engine.Op) (bool, error) {
		from, to := op.Handle(src), op.SecondHandle(dst)
		if from.Entry() == nil || !opts.Replace && to.Entry() != nil {
			return false, nil
		}
		return true, from.CopyTo(to)
	})
}

// MemoryUsage estimates the heap bytes that key and its value take.
//
// Cost: O(1). Redis: MEMORY USAGE.
func (c *Commands) MemoryUsage(key string) (bytes int64, ok bool, err error) {
	var r engine.Reading
	if ok, err = c.glance(&r, key); ok {
		bytes = r.Size()
	}
	return bytes, ok, err
}

// Keys returns the keys that match a Redis glob, in no order. Writes may have
// to wait for all of it, which they do not for [Commands.ScanSeq].
//
// Cost: O(n) for n keys. Redis: KEYS.
func (c *Commands) Keys(pattern string) (keys []string, err error) {
	compiled := glob.Compile(pattern)
	err = c.access.Keys(func(key string) {
		if compiled.Match(key) {
			keys = append(keys, key)
		}
	})
	return keys, err
}

// RandomKey returns any key with equal chance, or false if there is none.
//
// Cost: O(1). Redis: RANDOMKEY.
func (c *Commands) RandomKey() (key string, ok bool, err error) { return c.access.RandomKey() }

// DBSize returns the number of keys.
//
// Cost: O(1). Redis: DBSIZE.
func (c *Commands) DBSize() (n int, err error) { return c.access.Len() }

// FlushDB deletes every key.
//
// Cost: O(1). Redis: FLUSHDB.
func (c *Commands) FlushDB() error { return c.access.Flush() }
