package keyspace

import (
	"math"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Field is a field of a hash.
type Field struct {
	Name, Value string
}

// readHash passes f a copy of the reader, since a pointer to it would escape.
func readHash(c *Commands, key string, f func(h value.Hash)) error {
	var r engine.Reading
	found, err := c.access.Read(&r, key, value.HashKind)
	if found {
		f(*value.HashOf(&r.Stored))
		r.Close()
	}
	return err
}

// HSet stores fields in the hash at key, clears their deadlines, and returns
// how many are new.
//
// Cost: O(m). Redis: HSET, HMSET.
func (c *Commands) HSet(key string, fields ...Field) (added int, err error) {
	return edit(c.forFields(fields), key, create, func(h *value.Hash, j *value.Journal) (added int, _ error) {
		for _, field := range fields {
			if h.Put(j, field.Name, field.Value, value.Never) {
				added++
			}
		}
		return added, nil
	})
}

// HSetNX stores a field if it is missing, and reports whether it was.
//
// Cost: O(1). Redis: HSETNX.
func (c *Commands) HSetNX(key, name, val string) (bool, error) {
	return edit(c.forNames(name), key, create, func(h *value.Hash, j *value.Journal) (bool, error) {
		return h.Add(j, name, val), nil
	})
}

// HGet returns the value of a field, or false if it is missing.
//
// Cost: O(1). Redis: HGET.
func (c *Commands) HGet(key, name string) (val string, ok bool, err error) {
	err = readHash(c.forNames(name), key, func(h value.Hash) { val, ok = h.Get(name) })
	return val, ok, err
}

// HMGet returns the values of several fields.
//
// Cost: O(m). Redis: HMGET.
func (c *Commands) HMGet(key string, names ...string) ([]Maybe[string], error) {
	vals := make([]Maybe[string], len(names))
	return result(vals, readHash(c.forNames(names...), key, func(h value.Hash) {
		h.GetEach(names, func(i int, val string) { vals[i] = Maybe[string]{val, true} })
	}))
}

// HExists reports whether a field exists.
//
// Cost: O(1). Redis: HEXISTS.
func (c *Commands) HExists(key, name string) (ok bool, err error) {
	err = readHash(c.forNames(name), key, func(h value.Hash) { ok = h.Contains(name) })
	return ok, err
}

// HStrLen returns the length in bytes of a field's value.
//
// Cost: O(1). Redis: HSTRLEN.
func (c *Commands) HStrLen(key, name string) (n int, err error) {
	err = readHash(c.forNames(name), key, func(h value.Hash) {
		val, _ := h.Peek(name)
		n = len(val)
	})
	return n, err
}

// HLen returns the number of fields.
//
// Cost: O(1). Redis: HLEN.
func (c *Commands) HLen(key string) (n int, err error) {
	err = readHash(c.forNames(), key, func(h value.Hash) { n = h.Len() + c.unseen(key) })
	return n, err
}

// HGetAll returns every field, in no order.
//
// Cost: O(n). Redis: HGETALL.
func (c *Commands) HGetAll(key string) ([]Field, error) {
	return allFields(c, key, value.NamesAndTexts, func(name, val string) Field { return Field{name, val} })
}

// HKeys returns the name of every field, in no order.
//
// Cost: O(n). Redis: HKEYS.
func (c *Commands) HKeys(key string) ([]string, error) {
	return allFields(c, key, value.Names, func(name, _ string) string { return name })
}

// HVals returns the value of every field, in no order.
//
// Cost: O(n). Redis: HVALS.
func (c *Commands) HVals(key string) ([]string, error) {
	return allFields(c, key, value.Texts, func(_, val string) string { return val })
}

func allFields[R any](c *Commands, key string, parts value.Parts, f func(name, val string) R) (results []R, err error) {
	err = readHash(c, key, func(h value.Hash) {
		results = make([]R, 0, h.Len())
		h.Each(parts, func(_ int, name, val string) { results = append(results, f(name, val)) })
	})
	return results, err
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
	return editEach(c, key, shrink, names, func(h *value.Hash, k *engine.Key, name string) Maybe[string] {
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
		text, ok := h.Peek(name)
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
	err = readHash(c, key, func(h value.Hash) { field.Name, field.Value = h.Random(); ok = true })
	return field, ok, err
}

// HRandFieldCount is [Commands.SRandMemberCount] on a hash.
//
// Cost: O(m). Redis: HRANDFIELD with a count.
func (c *Commands) HRandFieldCount(key string, count int) (fields []Field, err error) {
	if err := checkRandomCount(key, count); err != nil {
		return nil, err
	}
	err = readHash(c, key, func(h value.Hash) {
		fields = make([]Field, 0, randomLen(count, h.Len()))
		h.Sample(count, value.NamesAndTexts, func(_ int, name, val string) { fields = append(fields, Field{name, val}) })
	})
	return fields, err
}
