package value

import (
	"slices"
	"strings"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/list"
)

// List is a Redis list: one page, or a row of them.
type List struct {
	untimed
	page packed.Page // while row is nil
	row  *pageRow
}

// ListOf returns a reader of a stored list.
func ListOf(s *Stored) List {
	if l, ok := s.Box.(*List); ok {
		return *l
	}
	return List{page: s.Inline}
}

// Form implements [Value].
func (*List) Form() Form { return ListForm }

// Empty implements [Value].
func (l *List) Empty() bool { return l.Len() == 0 }

// Size implements [Value].
func (l *List) Size() int {
	if l.row != nil {
		return int(unsafe.Sizeof(*l)) + l.row.size()
	}
	return int(unsafe.Sizeof(*l)) + cap(l.page)
}

// Clone implements [Value].
func (l *List) Clone() Value {
	if l.row != nil {
		return &List{row: l.row.clone()}
	}
	return &List{page: l.page.Clone()}
}

// Freeze implements [Value].
func (l *List) Freeze() Value {
	if l.row != nil {
		return &List{row: l.row.share()}
	}
	return l.Clone()
}

// Inline implements [Value].
func (l *List) Inline() (data []byte, ok bool) { return l.page, l.row == nil }

// Load implements [Value].
func (l *List) Load(data []byte) {
	l.row = nil
	l.page.Load(data)
}

// Encode implements [Value]. The cursor is an index.
func (l *List) Encode(cursor uint64, emit func(Effect)) (next uint64) {
	const mostItems = 512
	var text []byte
	from := int(cursor)
	l.walk(from, from+min(l.Len()-from, mostItems), false, func(r run) bool {
		var c packed.Cursor
		c.Seek(r.page, r.from, 0)
		for range r.to - r.from {
			text = c.Append(text[:0])
			emit(Effect{Verb: Push, Text: arena.Text(text), N: int64(list.Back)})
			c.Next()
		}
		from += r.to - r.from
		return false
	})
	if from == l.Len() {
		return 0
	}
	return uint64(from)
}

// Apply implements [Value].
func (l *List) Apply(e Effect) error {
	n, isEnd := int64(l.Len()), e.N == int64(list.Front) || e.N == int64(list.Back)
	switch {
	case e.Verb == Push && isEnd:
		l.Push(nil, list.End(e.N), e.Text)
	case e.Verb == Drop && isEnd && e.M >= 0 && e.M <= n:
		l.Drop(nil, list.End(e.N), int(e.M))
	case e.Verb == Insert && e.N >= 0 && e.N <= n:
		l.Insert(nil, int(e.N), e.Text)
	case e.Verb == Overwrite && e.N >= 0 && e.N < n:
		l.Set(nil, int(e.N), e.Text)
	case e.Verb == RemoveEqual:
		l.Remove(nil, e.Text, int(max(min(e.N, n), -n)))
	default:
		return ErrBadEffect
	}
	return nil
}

// Push adds each item in turn at an end.
func (l *List) Push(j *Journal, end list.End, items ...string) {
	filled := 0
	if end == list.Back && l.row == nil && len(items) > 1 {
		filled = fill(&l.page, items)
	}
	for _, item := range items[filled:] {
		if l.row == nil && !hasRoom(l.page, len(item)) {
			l.spread()
		}
		if l.row != nil {
			l.row.push(end, item)
		} else {
			l.page.Insert(edge(end, l.page.Len()), packed.Text(item))
		}
	}
	for _, item := range items {
		j.Note(Effect{Verb: Push, Text: item, N: int64(end)})
	}
	if len(items) > 0 {
		j.Undo(Effect{Verb: Drop, N: int64(end), M: int64(len(items))})
	}
}

// fill appends the first items that are sure to fit a page, many at a time, and returns how many.
func fill(p *packed.Page, items []string) (n int) {
	var buffer [24]packed.Item
	for {
		batch, room := buffer[:0], fullPage-len(*p)
		for _, item := range items[n:min(n+len(buffer), len(items))] {
			if room -= len(item) + 2; room < 0 {
				break
			}
			batch = append(batch, packed.Text(item))
		}
		if len(batch) == 0 {
			return n
		}
		p.Insert(p.Len(), batch...)
		n += len(batch)
	}
}

// edge returns the index at which an end of n elements grows.
func edge(end list.End, n int) int { return int(end) * n }

// Pop removes the element at an end of a list that is not empty.
func (l *List) Pop(j *Journal, end list.End) string {
	item, _ := l.At(-int(end))
	j.Undo(Effect{Verb: Push, Text: item, N: int64(end)})
	l.drop(j, end, 1)
	return item
}

// PopCount is Pop up to count times.
func (l *List) PopCount(j *Journal, end list.End, count int) []string {
	items := l.atEnd(end, min(count, l.Len()))
	l.Drop(j, end, len(items))
	return items
}

// atEnd returns n elements, from an end inwards.
func (l *List) atEnd(end list.End, n int) []string {
	from := edge(end, l.Len()-n)
	items := l.Range(from, from+n)
	if end == list.Back {
		slices.Reverse(items)
	}
	return items
}

// Drop removes n elements, which the list has, from an end. It does nothing unless n is positive.
func (l *List) Drop(j *Journal, end list.End, n int) {
	if n <= 0 {
		return
	}
	if j.Undoing() && !l.undoWhole(j, n) {
		for _, item := range l.atEnd(end, n) {
			j.Undo(Effect{Verb: Push, Text: item, N: int64(end)})
		}
	}
	l.drop(j, end, n)
}

func (l *List) drop(j *Journal, end list.End, n int) {
	j.Note(Effect{Verb: Drop, N: int64(end), M: int64(n)})
	if l.row != nil {
		l.row.drop(end, n)
		l.gather()
		return
	}
	from := edge(end, l.page.Len()-n)
	l.page.Delete(from, from+n)
}

// undoWhole notes the whole list as the undo of removing n elements, if sharing
// its pages costs less than copying those, and reports whether it did.
func (l *List) undoWhole(j *Journal, n int) bool {
	if l.row == nil || n < 64+l.row.pages()/16 {
		return false
	}
	old := l.row.share()
	j.UndoWith(func() { *l = List{row: old} })
	return true
}

// Insert adds item before index i, which is from 0 to the length.
func (l *List) Insert(j *Journal, i int, item string) {
	l.editAt(i, func(p *packed.Page, row int) { p.Insert(row, packed.Text(item)) })
	j.Note(Effect{Verb: Insert, Text: item, N: int64(i)})
	if j.Undoing() {
		j.UndoWith(func() { l.removeAt(i) })
	}
}

// Set replaces the element at index i, which counts from the back if it is
// negative, and reports whether there is one.
func (l *List) Set(j *Journal, i int, item string) bool {
	i, ok := l.resolve(i)
	if !ok {
		return false
	}
	if j.Undoing() && l.row != nil && l.row.node(l.row.find(i)).heat == compressed {
		j.UndoWith(func() {
			if l.row != nil {
				l.row.compress(l.row.find(i))
			}
		})
	}
	l.editAt(i, func(p *packed.Page, row int) {
		if j.Undoing() {
			var old packed.Cursor
			old.Seek(*p, row, 0)
			was := old.String()
			if j.Undo(Effect{Verb: Overwrite, Text: was, N: int64(i)}); len(item) <= len(was) {
				j.Swapped()
			}
		}
		p.Set(row, 0, packed.Text(item))
	})
	j.Note(Effect{Verb: Overwrite, Text: item, N: int64(i)})
	return true
}

// Remove is [list.Remove].
func (l *List) Remove(j *Journal, item string, count int) int {
	const fewRemovals = 8 // each may renumber half of the pages
	found := make([]int, 0, fewRemovals)
	for i := range l.Find(item, list.FindOptions{Rank: max(min(count, 1), -1)}) {
		if found = append(found, i); len(found) == max(count, -count) {
			break
		}
	}
	if len(found) == 0 {
		return 0
	}
	j.Note(Effect{Verb: RemoveEqual, Text: item, N: int64(count)})
	if count < 0 {
		slices.Reverse(found)
	}
	if old := l.row; old != nil && len(found) > fewRemovals {
		l.row = old.without(found)
		l.gather()
		j.UndoWith(func() { *l = List{row: old} })
		return len(found)
	}
	if j.Undoing() {
		item = strings.Clone(item)
	}
	for _, i := range slices.Backward(found) {
		l.removeAt(i)
		j.Undo(Effect{Verb: Insert, Text: item, N: int64(i)})
	}
	return len(found)
}

func (l *List) removeAt(i int) {
	l.editAt(i, func(p *packed.Page, row int) { p.Delete(row, row+1) })
}

// editAt lets edit change the page that has index i, or the last page for the length.
func (l *List) editAt(i int, edit func(p *packed.Page, row int)) {
	if l.row != nil {
		l.row.editAt(i, edit)
		l.gather()
	} else if edit(&l.page, i); overgrown(l.page) {
		l.spread()
		l.row.split(0)
	}
}

// spread makes the list's page the first of a row.
func (l *List) spread() {
	l.row = new(pageRow)
	l.row.add(list.Back, &node{data: l.page}, l.page.Len())
	l.page = nil
}

// gather undoes spread once the row has one page or none.
func (l *List) gather() {
	if r := l.row; r.pages() <= 1 {
		if l.row = nil; r.pages() == 1 {
			l.page = r.open(0).data
		}
	}
}
