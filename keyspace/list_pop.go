package keyspace

import (
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/list"
)

// LPop removes and returns the first element, or false if there is none.
//
// Cost: O(1). Redis: LPOP.
func (c *Commands) LPop(key string) (val string, ok bool, err error) { return c.pop(key, list.Front) }

// RPop removes and returns the last element, or false if there is none.
//
// Cost: O(1). Redis: RPOP.
func (c *Commands) RPop(key string) (val string, ok bool, err error) { return c.pop(key, list.Back) }

func (c *Commands) pop(key string, end list.End) (string, bool, error) {
	return unpack(edit(c.forEnd(end == list.Back, 1), key, shrink, func(l *value.List, j *value.Journal) (Maybe[string], error) {
		return maybe(l.Pop(j, end), true), nil
	}))
}

// LPopCount is [Commands.LPop] up to count times. The result is nil only if the
// key is missing.
//
// Cost: O(m). Redis: LPOP with a count.
func (c *Commands) LPopCount(key string, count int) ([]string, error) {
	return popCount(c.forEnd(false, count), key, count, popItems(list.Front, count))
}

// RPopCount is [Commands.LPopCount] at the back.
//
// Cost: O(m). Redis: RPOP with a count.
func (c *Commands) RPopCount(key string, count int) ([]string, error) {
	return popCount(c.forEnd(true, count), key, count, popItems(list.Back, count))
}

// A popper takes elements out of a collection.
type popper[V, E any] = func(v V, j *value.Journal) ([]E, error)

func popItems(end list.End, count int) popper[*value.List, string] {
	return func(l *value.List, j *value.Journal) ([]string, error) {
		return l.PopCount(j, end, count), nil
	}
}

func popCount[T any, V editable[T], E any](c *Commands, key string, count int, pop popper[V, E]) ([]E, error) {
	if err := atLeast("count", count, 0); err != nil {
		return nil, badArgument(key, err)
	}
	return edit(c, key, shrink, pop)
}

// popped is what was taken from which key.
type popped[E any] struct {
	key      string
	elements []E
}

// popFirst runs pop on the first of keys that exists.
func popFirst[T any, V editable[T], E any](op *engine.Op, keys []string, pop popper[V, E]) (popped[E], error) {
	for _, key := range keys {
		if elements, err := editKey(op.Handle(key), shrink, pop); len(elements) > 0 || err != nil {
			return popped[E]{key, elements}, err
		}
	}
	return popped[E]{}, nil
}

// checkMultiPop validates the arguments that LMPOP, ZMPOP and their blocking
// forms share. Both kinds of end are 0 or 1.
func checkMultiPop[End ~uint8](end End, count int, keys []string) error {
	if len(keys) == 0 {
		return errNoKeys
	}
	return badArgument(keys[0], checkEnd(end), atLeast("count", count, 1))
}

func checkEnd[End ~uint8](end End) error {
	if end > 1 {
		return invalidOptions("unknown end")
	}
	return nil
}

// LMPop pops up to count elements from an end of the first of keys that exists,
// and returns that key with them. If none exists, it returns no elements.
//
// Cost: O(m). Redis: LMPOP.
func (c *Commands) LMPop(end list.End, count int, keys ...string) (key string, values []string, err error) {
	if err := checkMultiPop(end, count, keys); err != nil {
		return "", nil, err
	}
	p, err := writeKeys(c.forEnd(end == list.Back, count), keys, func(op *engine.Op) (popped[string], error) {
		return popFirst(op, keys, popItems(end, count))
	})
	return p.key, p.elements, err
}

// LMove pops an element from an end of src, pushes it on an end of dst and
// returns it, or false if src is missing. src may be dst, to rotate a list.
//
// Cost: O(1). Redis: LMOVE, RPOPLPUSH.
func (c *Commands) LMove(src, dst string, from, to list.End) (val string, ok bool, err error) {
	if err := badArgument(src, checkEnd(from), checkEnd(to)); err != nil {
		return "", false, err
	}
	return unpack(writeKeys(c.forEnd(from == list.Back, 1), []string{dst, src}, func(op *engine.Op) (Maybe[string], error) {
		return moveItem(op, src, dst, from, to)
	}))
}

func moveItem(op *engine.Op, src, dst string, from, to list.End) (Maybe[string], error) {
	source, target, how := op.Handle(src), op.SecondHandle(dst), modify
	if src != dst {
		how = shrink
		if e, err := source.Lookup(value.ListKind); e == nil {
			return Maybe[string]{}, err
		}
		if err := target.Accepts(value.ListKind); err != nil {
			return Maybe[string]{}, err
		}
	}
	moved, err := editKey(source, how, func(l *value.List, j *value.Journal) (Maybe[string], error) {
		val := l.Pop(j, from)
		if src == dst { // within one edit, so that the key and its deadline stay
			l.Push(j, to, val)
			op.Move()
		}
		return maybe(val, true), nil
	})
	if src == dst {
		return moved, err
	}
	return editKey(target, create, func(l *value.List, j *value.Journal) (Maybe[string], error) {
		l.Push(j, to, moved.Value)
		return moved, nil
	})
}
