package value

import (
	"math"
	"strings"

	"github.com/cinnabar/cinnabar/list"
)

// List is a Redis list.
type List struct {
	untimed
	items     list.List[string]
	textBytes int
}

// ListOf returns a reader of a list.
func ListOf(s Stored) *List { return s.Box.(*List) }

// Form implements [Value].
func (*List) Form() Form { return ListForm }

// Empty implements [Value].
func (l *List) Empty() bool { return l.items.Len() == 0 }

// Size implements [Value].
func (l *List) Size() int { return 32 + l.items.MemoryUsage() + l.textBytes }

// Clone implements [Value].
func (l *List) Clone() Value { return &List{items: *l.items.Clone(), textBytes: l.textBytes} }

// Inline implements [Value].
func (*List) Inline() ([]byte, bool) { return nil, false }

// Load implements [Value].
func (*List) Load([]byte) {}

// Freeze implements [Value].
func (l *List) Freeze() Value { return l.Clone() }

// Items returns the elements, for reading only.
func (l *List) Items() *list.List[string] { return &l.items }

// Push adds each item in turn at an end.
func (l *List) Push(j *Journal, end list.End, items ...string) {
	for _, item := range items {
		l.items.Push(end, strings.Clone(item))
		l.textBytes += TextSize(len(item))
		j.Note(Effect{Verb: Push, Text: item, N: int64(end)})
		j.Undo(Effect{Verb: Drop, N: int64(end), M: 1})
	}
}

// Pop removes the element at an end of a list that is not empty.
func (l *List) Pop(j *Journal, end list.End) string {
	item, _ := l.items.Pop(end)
	l.textBytes -= TextSize(len(item))
	j.Note(Effect{Verb: Drop, N: int64(end), M: 1})
	j.Undo(Effect{Verb: Push, Text: item, N: int64(end)})
	return item
}

// Drop pops n elements.
func (l *List) Drop(j *Journal, end list.End, n int) {
	for range n {
		l.Pop(j, end)
	}
}

func (l *List) keep(j *Journal) {
	if j.Undoing() {
		old := l.Clone().(*List)
		j.UndoWith(func() { l.items, l.textBytes = *old.items.Clone(), old.textBytes })
	}
}

// Insert adds item before index i, which is from 0 to the length.
func (l *List) Insert(j *Journal, i int, item string) {
	l.keep(j)
	l.items.Insert(i, strings.Clone(item))
	l.textBytes += TextSize(len(item))
	j.Note(Effect{Verb: Insert, Text: item, N: int64(i)})
}

// Set replaces the element at index i and reports whether there is one.
func (l *List) Set(j *Journal, i int, item string) bool {
	old, ok := l.items.At(i)
	if ok {
		l.items.Set(i, strings.Clone(item))
		l.textBytes += TextSize(len(item)) - TextSize(len(old))
		j.Note(Effect{Verb: Overwrite, Text: item, N: int64(i)})
		j.Undo(Effect{Verb: Overwrite, Text: old, N: int64(i)})
	}
	return ok
}

// Remove is [list.Remove].
func (l *List) Remove(j *Journal, item string, count int) int {
	if _, found := list.Index(&l.items, item); !found {
		return 0
	}
	l.keep(j)
	removed := list.Remove(&l.items, item, count)
	l.textBytes -= removed * TextSize(len(item))
	j.Note(Effect{Verb: RemoveEqual, Text: item, N: int64(count)})
	return removed
}

// Encode implements [Value].
func (l *List) Encode(cursor uint64, emit func(Effect)) uint64 {
	for _, item := range l.items.AppendRange(nil, int(cursor), int(cursor)+255) {
		emit(Effect{Verb: Push, Text: item, N: int64(list.Back)})
	}
	if int(cursor)+256 >= l.items.Len() {
		return 0
	}
	return cursor + 256
}

// Apply implements [Value].
func (l *List) Apply(e Effect) error {
	switch n := int64(l.items.Len()); {
	case e.Verb == Push && uint64(e.N) < 2:
		l.Push(nil, list.End(e.N), e.Text)
	case e.Verb == Drop && uint64(e.N) < 2 && e.M <= n:
		l.Drop(nil, list.End(e.N), int(e.M))
	case e.Verb == Insert && e.N >= 0 && e.N <= n:
		l.Insert(nil, int(e.N), e.Text)
	case e.Verb == Overwrite && e.N >= -n && e.N < n:
		l.Set(nil, int(e.N), e.Text)
	case e.Verb == RemoveEqual:
		l.Remove(nil, e.Text, int(max(min(e.N, math.MaxInt), math.MinInt)))
	default:
		return ErrBadEffect
	}
	return nil
}
