package value

import (
	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/list"
)

// editAt is [List.editAt].
func (r *pageRow) editAt(i int, edit func(p *packed.Page, row int)) {
	k := r.find(i)
	wasCompressed := r.node(k).heat == compressed
	n := r.open(k)
	rows := n.data.Len()
	r.nodeBytes -= cap(n.data)
	edit(&n.data, i-r.start(k))
	r.nodeBytes += cap(n.data)
	r.shift(k, n.data.Len()-rows)

	switch {
	case len(n.data) == 0:
		r.remove(k)
		r.thawEnds()
	case overgrown(n.data):
		r.split(k)
	case len(n.data) < sparsePage && (r.join(k) || r.join(k-1)):
	case wasCompressed && n.data.Len() != rows:
		// A removal must not take more memory. An overwrite, which may, would take
		// five times as long, and leaves its page to the sweep.
		r.compress(k)
	}
}

// split halves an open page until no part of it is overgrown.
func (r *pageRow) split(k int) {
	s, _ := r.slots.At(k)
	if !overgrown(s.node.data) {
		return
	}
	rows := s.node.data.Len()
	right := &node{data: s.node.data.Clone(), epoch: r.epoch}
	right.data.Delete(0, rows/2)
	r.cut(s.node, rows/2, rows)
	r.slots.Insert(k+1, slot{right, s.serial + rows/2})
	r.nodeBytes += right.size()
	r.split(k + 1)
	r.split(k)
}

// join moves the elements of page k+1 to page k, if there are both and they
// make well under a page, and reports whether it did.
func (r *pageRow) join(k int) bool {
	if k < 0 || k+1 >= r.pages() {
		return false
	}
	left, right := r.node(k), r.node(k+1)
	if left.heat == compressed || right.heat == compressed || len(left.data)+len(right.data) > fullPage/2 {
		return false
	}
	var block packed.Block
	items := make([]packed.Item, right.data.Len())
	var c packed.Cursor
	c.Seek(right.data, 0, 0)
	for i := range items {
		items[i] = packed.Text(c.Read(&block))
	}
	joined := r.open(k).data.Clone()
	// Text may take several times the room beside another page's stem.
	if joined.Insert(joined.Len(), items...); overgrown(joined) {
		return false
	}
	r.replace(k, joined, plain)
	r.remove(k + 1)
	return true
}

// without returns a row that lacks the elements at indexes, which ascend. It
// shares the pages that have none of them, and leaves the elements of r as they are.
func (r *pageRow) without(indexes []int) *pageRow {
	r.epoch++
	rest := &pageRow{epoch: r.epoch}
	var buffer thawBuffer
	defer buffer.release()
	var text []byte
	for k := range r.pages() {
		start, end := r.start(k), r.start(k+1)
		if start >= 0 && (len(indexes) == 0 || indexes[0] >= end) {
			rest.add(list.Back, r.node(k), end-start)
			continue
		}
		var c packed.Cursor
		c.Seek(r.node(k).read(&buffer), max(-start, 0), 0)
		for i := max(start, 0); i < end; i++ {
			if len(indexes) > 0 && indexes[0] == i {
				indexes = indexes[1:]
			} else {
				text = c.Append(text[:0])
				rest.push(list.Back, arena.Text(text))
			}
			c.Next()
		}
	}
	rest.thawEnds()
	for k := 0; r.pages() >= compressFrom && k < rest.pages(); k++ {
		rest.compress(k)
	}
	return rest
}
