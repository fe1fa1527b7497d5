package keyspace

import (
	"iter"
	"math"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Field is a field of a hash.
type Field struct {
	Name, Value string
}

//go:noinline
func readHash(c *Commands, key string, f func(h *value.Hash, now int64)) error {
	return c.access.Read(key, value.HashKind, func(e engine.Entry, now int64) { f(value.HashOf(e.Value()), now) })
}

// HSet stores fields in the hash at key, clears their deadlines, and returns
// how many are new.
//
// Cost: O(m). Redis: HSET, HMSET.
func (c *Commands) HSet(key string, fields ...Field) (added int, err error) {
	return edit(c.forFields(fields), key, create, func(h *value.Hash, j *value.Journal) (added int, _ error) {
		for _, field := range fields {
			if h.Set(j, field.Name, field.Value) {
				added++
			}
			h.SetDeadline(j, field.Name, value.Never)
		}
		return added, nil
	})
}

// HSetNX stores a field if it is missing, and reports whether it was.
//
// Cost: O(1). Redis: HSETNX.
func (c *Commands) HSetNX(key, name, val string) (bool, error) {
	return edit(c.forNames(name), key, create, func(h *value.Hash, j *value.Journal) (bool, error) {
		return !h.Contains(name) && h.Set(j, name, val), nil
	})
}

// HGet returns the value of a field, or false if it is missing.
//
// Cost: O(1). Redis: HGET.
func (c *Commands) HGet(key, name string) (val string, ok bool, err error) {
	err = readHash(c.forNames(name), key, func(h *value.Hash, _ int64) { val, ok = h.Get(name) })
	return val, ok, err
}

// HMGet returns the values of several fields.
//
// Cost: O(m). Redis: HMGET.
func (c *Commands) HMGet(key string, names ...string) ([]Maybe[string], error) {
	return readFields(c, key, names, func(h *value.Hash, name string, _ int64) Maybe[string] {
		return maybe(h.Get(name))
	})
}

// readFields returns f of each name, or zero values if the key is missing.
func readFields[R any](c *Commands, key string, names []string, f func(h *value.Hash, name string, now int64) R) ([]R, error) {
	results := make([]R, len(names))
	return result(results, readHash(c.forNames(names...), key, func(h *value.Hash, now int64) {
		for i, name := range names {
			results[i] = f(h, name, now)
		}
	}))
}

// editFields returns f of each name, or zero values if the key is missing.
func editFields[R any](c *Commands, key string, how intent, names []string, f func(h *value.Hash, k *engine.Key, name string) R) ([]R, error) {
	results := make([]R, len(names))
	_, err := editTimed(c.forNames(names...), key, how, func(h *value.Hash, k *engine.Key) (none struct{}, _ error) {
		for i, name := range names {
			results[i] = f(h, k, name)
		}
		return none, nil
	})
	return result(results, err)
}

// HExists reports whether a field exists.
//
// Cost: O(1). Redis: HEXISTS.
func (c *Commands) HExists(key, name string) (ok bool, err error) {
	err = readHash(c.forNames(name), key, func(h *value.Hash, _ int64) { ok = h.Contains(name) })
	return ok, err
}

// HStrLen returns the length in bytes of a field's value.
//
// Cost: O(1). Redis: HSTRLEN.
func (c *Commands) HStrLen(key, name string) (int, error) {
	val, _, err := c.HGet(key, name)
	return len(val), err
}

// HLen returns the number of fields.
//
// Cost: O(1), or O(log n) if any has a deadline. Redis: HLEN.
func (c *Commands) HLen(key string) (n int, err error) {
	err = readHash(c.forNames(), key, func(h *value.Hash, _ int64) { n = h.Len() + c.unseen(key) })
	return n, err
}

// HGetAll returns every field, in no order.
//
// Cost: O(n). Redis: HGETALL.
func (c *Commands) HGetAll(key string) ([]Field, error) {
	return allFields(c, key, func(name, val string) Field { return Field{name, val} })
}

// HKeys returns the name of every field, in no order.
//
// Cost: O(n). Redis: HKEYS.
func (c *Commands) HKeys(key string) ([]string, error) {
	return allFields(c, key, func(name, _ string) string { return name })
}

// HVals returns the value of every field, in no order.
//
// Cost: O(n). Redis: HVALS.
func (c *Commands) HVals(key string) ([]string, error) {
	return allFields(c, key, func(_, val string) string { return val })
}

func allFields[R any](c *Commands, key string, f func(name, val string) R) (results []R, err error) {
	err = readHash(c, key, func(h *value.Hash, _ int64) {
		results = make([]R, 0, h.Len())
		h.Each(func(name, val string) { results = append(results, f(name, val)) })
	})
	return results, err
}

// collect returns f of the n pairs of seq.
func collect[A, B, R any](seq iter.Seq2[A, B], n int, f func(A, B) R) []R {
	results := make([]R, 0, n)
	for a, b := range seq {
		results = append(results, f(a, b))
	}
	return results
}

// HDel deletes fields and returns how many existed.
//
// Cost: O(m). Redis: HDEL.
func (c *Commands) HDel(key string, names ...string) (removed int, err error) {
	return edit(c.forNames(names...), key, shrink, func(h *value.Hash, j *value.Journal) (int, error) {
		return count(names, func(name string) bool { return h.Remove(j, name) }), nil
	})
}

// HGetDel deletes fields and returns their values.
//
// Cost: O(m). Redis: HGETDEL.
func (c *Commands) HGetDel(key string, names ...string) ([]Maybe[string], error) {
	return editFields(c, key, shrink, names, func(h *value.Hash, k *engine.Key, name string) Maybe[string] {
		val, ok := h.Get(name)
		return maybe(val, ok && h.Remove(k.Journal(), name))
	})
}

// HIncrBy is [Commands.IncrBy] on a field.
//
// Cost: O(1). Redis: HINCRBY.
func (c *Commands) HIncrBy(key, name string, n int64) (int64, error) {
	return edit(c.forNames(name), key, create, func(h *value.Hash, j *value.Journal) (int64, error) {
		return h.IncrBy(j, name, n)
	})
}

// HIncrByFloat is [Commands.IncrByFloat] on a field.
//
// Cost: O(1). Redis: HINCRBYFLOAT.
func (c *Commands) HIncrByFloat(key, name string, delta float64) (float64, error) {
	if math.IsNaN(delta) { // unlike INCRBYFLOAT, it looks at delta before the key
		return 0, badArgument(key, ErrNaN)
	} else if math.IsInf(delta, 0) {
		return 0, badArgument(key, ErrOverflow)
	}
	return edit(c.forNames(name), key, create, func(h *value.Hash, j *value.Journal) (float64, error) {
		text, ok := h.Get(name)
		if !ok {
			text = "0"
		}
		text, sum, err := number.AddDecimal(text, delta)
		if err == nil {
			h.Set(j, name, text)
		}
		return sum, err
	})
}

// HRandField returns any field with equal chance, or false if there is none.
//
// Cost: O(1). Redis: HRANDFIELD.
func (c *Commands) HRandField(key string) (field Field, ok bool, err error) {
	err = readHash(c, key, func(h *value.Hash, _ int64) { field.Name, field.Value = h.Random(); ok = true })
	return field, ok, err
}

// HRandFieldCount is [Commands.SRandMemberCount] on a hash.
//
// Cost: O(m). Redis: HRANDFIELD with a count.
func (c *Commands) HRandFieldCount(key string, count int) (fields []Field, err error) {
	if err := checkRandomCount(key, count); err != nil {
		return nil, err
	}
	err = readHash(c, key, func(h *value.Hash, _ int64) {
		fields = collect(h.Sample(count), randomLen(count, h.Len()), func(name, val string) Field { return Field{name, val} })
	})
	return fields, err
}
