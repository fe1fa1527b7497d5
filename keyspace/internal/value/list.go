package value

import (
	"slices"
	"strings"

	"github.com/cinnabar/cinnabar/list"
)

// List is a Redis list.
type List struct {
	Box
	weight
	items     list.List[string]
	textBytes int
}

// Kind implements [Value].
func (*List) Kind() Kind { return ListKind }

// Empty implements [Value].
func (l *List) Empty(int64) bool { return l.items.Len() == 0 }

func (l *List) measure() int { return 32 + l.items.MemoryUsage() + l.textBytes }

// Clone implements [Value].
func (l *List) Clone() Value {
	clone := &List{weight: l.weight, items: *l.items.Clone(), textBytes: l.textBytes}
	clone.Value = clone
	return clone
}

// Items returns the elements, for reading only.
func (l *List) Items() *list.List[string] { return &l.items }

// index returns the index of the element at an end of a list of n.
func index(end list.End, n int) int64 {
	if end == list.Front {
		return 0
	}
	return int64(n - 1)
}

// Push adds each item in turn at an end.
func (l *List) Push(j *Journal, end list.End, items ...string) {
	for _, item := range items {
		l.items.Push(end, strings.Clone(item))
		l.textBytes += TextSize(len(item))
		j.record(change{target: l, step: undoAdd, n: index(end, l.items.Len())})
	}
}

// Pop removes the element at an end of a list that is not empty.
func (l *List) Pop(j *Journal, end list.End) string {
	item, _ := l.items.Pop(end)
	l.textBytes -= TextSize(len(item))
	j.record(change{target: l, step: undoRemove, text: item, n: index(end, l.items.Len()+1)})
	return item
}

// Drop pops n elements.
func (l *List) Drop(j *Journal, end list.End, n int) {
	for range n {
		l.Pop(j, end)
	}
}

// Insert adds item before index i, which is from 0 to the length.
func (l *List) Insert(j *Journal, i int, item string) {
	l.items.Insert(i, strings.Clone(item))
	l.textBytes += TextSize(len(item))
	j.record(change{target: l, step: undoAdd, n: int64(i)})
}

// Set replaces the element at index i and reports whether there is one.
func (l *List) Set(j *Journal, i int, item string) bool {
	old, ok := l.items.At(i)
	if ok {
		l.items.Set(i, strings.Clone(item))
		l.textBytes += TextSize(len(item)) - TextSize(len(old))
		j.record(change{target: l, step: undoSet, text: old, n: int64(i)})
	}
	return ok
}

// Remove is [list.Remove].
func (l *List) Remove(j *Journal, item string, count int) int {
	if j != nil {
		var found []int
		for i := range list.Find(&l.items, item, list.FindOptions{Rank: max(min(count, 1), -1)}) {
			if found = append(found, i); len(found) == max(count, -count) {
				break
			}
		}
		j.record(change{target: undoFunc(func() { l.reinsert(item, found) })})
	}
	removed := list.Remove(&l.items, item, count)
	l.textBytes -= removed * TextSize(len(item))
	return removed
}

// reinsert puts item back at the indexes that it had, in one pass.
func (l *List) reinsert(item string, indexes []int) {
	if len(indexes) == 0 {
		return
	}
	slices.Sort(indexes)
	item = strings.Clone(item)
	l.textBytes += len(indexes) * TextSize(len(item))
	first := indexes[0]
	l.items.Insert(first, make([]string, len(indexes))...)
	for i := first; len(indexes) > 0; i++ {
		if i == indexes[0] {
			l.items.Set(i, item)
			indexes = indexes[1:]
		} else {
			kept, _ := l.items.At(i + len(indexes))
			l.items.Set(i, kept)
		}
	}
}

func (l *List) undo(c *change) {
	switch c.step {
	case undoAdd:
		item, _ := l.items.RemoveAt(int(c.n))
		l.textBytes -= TextSize(len(item))
	case undoRemove:
		l.Insert(nil, int(c.n), c.text)
	case undoSet:
		l.Set(nil, int(c.n), c.text)
	}
}
