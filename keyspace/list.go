package keyspace

import (
	"fmt"
	"math"

	"github.com/cinnabar/cinnabar/internal/span"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/list"
)

func readList(c *Commands, key string, f func(l value.List)) error {
	var r engine.Reading
	found, err := c.access.Read(&r, key, value.ListKind)
	if found {
		f(value.ListOf(&r.Stored))
		r.Close()
	}
	return err
}

// LPush adds each value in turn to the front of the list at key, so that the
// last ends up first, and returns the new length.
//
// Cost: O(m). Redis: LPUSH.
func (c *Commands) LPush(key string, values ...string) (length int, err error) {
	return c.push(key, list.Front, create, values)
}

// RPush adds values to the back of the list at key, and returns the new length.
//
// Cost: O(m). Redis: RPUSH.
func (c *Commands) RPush(key string, values ...string) (length int, err error) {
	return c.push(key, list.Back, create, values)
}

// LPushX is [Commands.LPush] if the list exists.
//
// Cost: O(m). Redis: LPUSHX.
func (c *Commands) LPushX(key string, values ...string) (length int, err error) {
	return c.push(key, list.Front, modify, values)
}

// RPushX is [Commands.RPush] if the list exists.
//
// Cost: O(m). Redis: RPUSHX.
func (c *Commands) RPushX(key string, values ...string) (length int, err error) {
	return c.push(key, list.Back, modify, values)
}

func (c *Commands) push(key string, end list.End, how intent, values []string) (int, error) {
	return edit(c.forNames(), key, how, func(l *value.List, j *value.Journal) (int, error) {
		l.Push(j, end, values...)
		return l.Len() + c.unseen(key), nil
	})
}

// LPushCapped is [Commands.LPush] on a list of at most limit elements. Past that,
// [list.Refuse] pushes nothing and gives [ErrFull], and [list.DropOldest] drops
// elements from the other end.
//
// Cost: O(m), and O(1) for each element dropped. Redis: a script.
func (c *Commands) LPushCapped(key string, limit int, overflow list.Overflow, values ...string) (length int, err error) {
	return c.pushCapped(key, list.Front, list.Back, limit, overflow, values)
}

// RPushCapped is [Commands.LPushCapped] at the back.
//
// Cost: O(m), and O(1) for each element dropped. Redis: a script.
func (c *Commands) RPushCapped(key string, limit int, overflow list.Overflow, values ...string) (length int, err error) {
	return c.pushCapped(key, list.Back, list.Front, limit, overflow, values)
}

func (c *Commands) pushCapped(key string, end, oldest list.End, limit int, overflow list.Overflow, values []string) (int, error) {
	if overflow > list.DropOldest {
		return 0, badArgument(key, invalidOptions("unknown Overflow"))
	}
	if err := atLeast("limit", limit, 1); err != nil {
		return 0, badArgument(key, err)
	}
	room := limit - len(values)
	if overflow == list.Refuse {
		room = math.MaxInt
	}
	return edit(c.forRoom(key, oldest == list.Back, room), key, create, func(l *value.List, j *value.Journal) (int, error) {
		excess := l.Len() + c.unseen(key) + len(values) - limit
		if excess > 0 && overflow == list.Refuse {
			return 0, ErrFull
		}
		l.Push(j, end, values...)
		l.Drop(j, oldest, excess)
		return l.Len() + c.unseen(key), nil
	})
}

// LLen returns the length of the list at key.
//
// Cost: O(1). Redis: LLEN.
func (c *Commands) LLen(key string) (n int, err error) {
	err = readList(c.forNames(), key, func(l value.List) { n = l.Len() + c.unseen(key) })
	return n, err
}

// LIndex returns the element at index, or false if there is none.
//
// Cost: O(log n). Redis: LINDEX.
func (c *Commands) LIndex(key string, index int) (val string, ok bool, err error) {
	c, index, _ = c.forIndexes(key, index, index)
	err = readList(c, key, func(l value.List) { val, ok = l.At(index) })
	return val, ok, err
}

// LRange returns the elements from start to stop.
//
// Cost: O(log n + m). Redis: LRANGE.
func (c *Commands) LRange(key string, start, stop int) (values []string, err error) {
	c, start, stop = c.forIndexes(key, start, stop)
	err = readList(c, key, func(l value.List) { values = l.Range(span.Clamp(start, stop, l.Len())) })
	return values, err
}

// LSet replaces the element at index. It fails with [ErrNoSuchKey] or
// [ErrOutOfRange] if there is none.
//
// Cost: O(log n). Redis: LSET.
func (c *Commands) LSet(key string, index int, val string) error {
	c, at, _ := c.forIndexes(key, index, index)
	_, err := edit(c, key, create, func(l *value.List, j *value.Journal) (struct{}, error) {
		if l.Len() == 0 {
			return struct{}{}, ErrNoSuchKey
		}
		if !l.Set(j, at, val) {
			return struct{}{}, fmt.Errorf("index %d is %w", index, ErrOutOfRange)
		}
		return struct{}{}, nil
	})
	return err
}

// Side is where [Commands.LInsert] puts an element.
type Side uint8

// The sides of a pivot.
const (
	Before Side = iota
	After
)

// LInsert puts val beside the first element equal to pivot. It returns the
// length, which is 0 for a missing key, and whether there was such an element.
//
// Cost: O(n). Redis: LINSERT.
func (c *Commands) LInsert(key string, side Side, pivot, val string) (length int, inserted bool, err error) {
	if side > After {
		return 0, false, badArgument(key, invalidOptions("unknown Side"))
	}
	r, err := edit(c, key, modify, func(l *value.List, j *value.Journal) (Maybe[int], error) {
		i, found := l.Index(pivot)
		if found {
			l.Insert(j, i+int(side), val)
		}
		return Maybe[int]{l.Len(), found}, nil
	})
	return r.Value, r.OK, err
}

// LRem removes the first count elements equal to val, the last -count if that
// is negative, or all if it is 0. It returns how many it removed.
//
// Cost: O(n). Redis: LREM.
func (c *Commands) LRem(key string, count int, val string) (removed int, err error) {
	return edit(c, key, shrink, func(l *value.List, j *value.Journal) (int, error) {
		return l.Remove(j, val, count), nil
	})
}

// LTrim keeps only the elements from start to stop.
//
// Cost: O(1) for each element dropped. Redis: LTRIM.
func (c *Commands) LTrim(key string, start, stop int) error {
	c, start, stop = c.forTrim(key, start, stop)
	_, err := edit(c, key, shrink, func(l *value.List, j *value.Journal) (struct{}, error) {
		from, to := span.Clamp(start, stop, l.Len())
		l.Drop(j, list.Back, l.Len()-to)
		l.Drop(j, list.Front, from)
		return struct{}{}, nil
	})
	return err
}

// LPos returns the index of the first element equal to val, or false.
//
// Cost: O(n). Redis: LPOS.
func (c *Commands) LPos(key, val string) (index int, ok bool, err error) {
	err = readList(c, key, func(l value.List) {
		index, ok, _ = unpack(maybe(l.Index(val)), nil)
	})
	return index, ok, err
}

// LPosOptions are the options of [Commands.LPosWith].
type LPosOptions struct {
	Rank   int // start at this match, counted from the back if negative; 0 means 1
	Count  int // return at most this many; 0 means all
	MaxLen int // compare at most this many elements; 0 means all
}

// LPosWith returns the indexes, from the front, of the elements equal to val.
//
// Cost: O(n). Redis: LPOS.
func (c *Commands) LPosWith(key, val string, opts LPosOptions) (indexes []int, err error) {
	if err := badArgument(key, atLeast("Count", opts.Count, 0), atLeast("MaxLen", opts.MaxLen, 0)); err != nil {
		return nil, err
	}
	err = readList(c, key, func(l value.List) {
		for i := range l.Find(val, list.FindOptions{Rank: opts.Rank, MaxLen: opts.MaxLen}) {
			if indexes = append(indexes, i); len(indexes) == opts.Count {
				break
			}
		}
	})
	return indexes, err
}
