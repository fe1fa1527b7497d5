package value

import (
	"iter"

	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/span"
	"github.com/cinnabar/cinnabar/list"
)

// Len returns the number of elements.
func (l *List) Len() int {
	if l.row != nil {
		return l.row.n
	}
	return l.page.Len()
}

// resolve counts a negative index from the back, and reports whether it exists.
func (l *List) resolve(i int) (int, bool) {
	if i < 0 {
		i += l.Len()
	}
	return i, uint(i) < uint(l.Len())
}

// At is [list.List.At].
func (l *List) At(i int) (item string, ok bool) {
	if i, ok = l.resolve(i); !ok {
		return "", false
	}
	page := l.page
	if l.row != nil {
		var buffer thawBuffer
		defer buffer.release()
		k := l.row.find(i)
		page, i = l.row.node(k).read(&buffer), i-l.row.start(k)
	}
	var c packed.Cursor
	c.Seek(page, i, 0)
	return c.String(), true
}

// Range returns the elements from index from up to index to, which exist.
func (l *List) Range(from, to int) []string {
	items := make([]string, 0, to-from)
	l.walk(from, to, false, func(r run) bool {
		var block packed.Block
		block.Grow(r.page.TextSize(r.from, r.to))
		var c packed.Cursor
		c.Seek(r.page, r.from, 0)
		for range r.to - r.from {
			items = append(items, c.Read(&block))
		}
		return true
	})
	return items
}

// Find is [list.Find]. The loop must not write.
func (l *List) Find(item string, opts list.FindOptions) iter.Seq[int] {
	return func(yield func(int) bool) { l.find(item, opts, yield) }
}

func (l *List) find(item string, opts list.FindOptions, yield func(int) bool) {
	from, to, skip, backward := span.Matches(opts.Rank, opts.MaxLen, l.Len())
	l.walk(from, to, backward, func(r run) bool {
		for ; ; skip-- {
			row := r.page.Search(item, r.from, r.to, backward)
			switch {
			case row < 0:
				return true
			case skip <= 0 && !yield(r.start+row):
				return false
			case backward:
				r.to = row
			default:
				r.from = row + 1
			}
		}
	})
}

// Index is [list.Index].
func (l *List) Index(item string) (index int, ok bool) {
	for i := range l.Find(item, list.FindOptions{}) {
		return i, true
	}
	return 0, false
}

// A run is the rows of a page from from up to to. Row 0 has the index start.
type run struct {
	page            packed.Page
	start, from, to int
}

// walk visits the elements from index from up to index to, a page at a time,
// until visit returns false. A run's page lasts only for the call.
func (l *List) walk(from, to int, backward bool, visit func(run) bool) {
	r := l.row
	if from >= to {
		return
	} else if r == nil {
		visit(run{l.page, 0, from, to})
		return
	}
	var buffer thawBuffer
	defer buffer.release()
	k, step := r.find(from), 1
	if backward {
		k, step = r.find(to-1), -1
	}
	for left := to - from; left > 0; k += step {
		page, start := r.node(k).read(&buffer), r.start(k)
		part := run{page, start, max(from-start, 0), min(to-start, page.Len())}
		if left -= part.to - part.from; !visit(part) {
			return
		}
	}
}
