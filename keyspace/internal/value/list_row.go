package value

import (
	"sort"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/list"
)

const (
	// Pages are compressed only in a row of compressFrom or more, where reading
	// one takes about as long as Redis takes to walk to it.
	compressFrom = 2048
	plainPages   = 4 // at either end
)

// A pageRow is the long form of a list. Its elements have serial numbers, which
// may wrap round, so that a change at an end renumbers no other page.
type pageRow struct {
	// Between calls, as Check in list_test.go asserts:
	//   - every page has an element, and those at the ends are not compressed;
	//   - the first page may start with rows that were dropped. Leaving them there
	//     spares a queue moving the rest.
	slots     list.List[slot]
	first, n  int // the first element's serial number, and the number of elements
	nodeBytes int
	epoch     uint32 // nodes of any other may be shared
	sweep     uint32 // the last page that was looked at for compression
}

type slot struct {
	node   *node
	serial int // of the page's row 0
}

func (n *node) size() int { return int(unsafe.Sizeof(*n)) + cap(n.data) }

func (r *pageRow) size() int { return int(unsafe.Sizeof(*r)) + r.slots.MemoryUsage() + r.nodeBytes }

func (r *pageRow) pages() int { return r.slots.Len() }

func (r *pageRow) node(k int) *node {
	s, _ := r.slots.At(k)
	return s.node
}

// start returns the index of row 0 of page k, or the length if k is past the last.
func (r *pageRow) start(k int) int {
	if s, ok := r.slots.At(k); ok {
		return s.serial - r.first
	}
	return r.n
}

// find returns the page that has index i, or the last page for the length.
func (r *pageRow) find(i int) int {
	last := r.pages() - 1
	if i < r.start(1) {
		return 0
	} else if i >= r.start(last) {
		return last
	}
	return sort.Search(last, func(k int) bool { return r.start(k+1) > i })
}

// share returns a copy with the same nodes, which neither may change from then on.
func (r *pageRow) share() *pageRow {
	r.epoch++
	return r.copySlots()
}

func (r *pageRow) copySlots() *pageRow {
	return &pageRow{slots: *r.slots.Clone(), first: r.first, n: r.n, nodeBytes: r.nodeBytes, epoch: r.epoch}
}

func (r *pageRow) clone() *pageRow {
	clone := r.copySlots()
	for k := range clone.pages() {
		clone.replace(k, r.node(k).data.Clone(), r.node(k).heat)
	}
	return clone
}

// replace gives page k a new node.
func (r *pageRow) replace(k int, data []byte, h heat) *node {
	s, _ := r.slots.At(k)
	n := &node{data, r.epoch, h}
	r.nodeBytes += n.size() - s.node.size()
	r.slots.Set(k, slot{n, s.serial})
	return n
}

// own makes page k plain and the row's own to change.
func (r *pageRow) own(k int) *node {
	switch n := r.node(k); {
	case n.heat == compressed:
		var buffer thawBuffer
		defer buffer.release()
		return r.replace(k, n.read(&buffer).Clone(), plain)
	case n.epoch != r.epoch:
		return r.replace(k, n.data.Clone(), plain)
	default:
		n.heat = plain
		return n
	}
}

// open is own, and also clears away any rows that were dropped.
func (r *pageRow) open(k int) *node {
	n := r.own(k)
	if dropped := -r.start(0); k == 0 && dropped > 0 {
		r.cut(n, 0, dropped)
		r.slots.Set(0, slot{n, r.first})
	}
	return n
}

func (r *pageRow) cut(n *node, from, to int) {
	r.nodeBytes -= cap(n.data)
	n.data.Delete(from, to)
	r.nodeBytes += cap(n.data)
}

// tighten moves a plain page to a smaller array, if it has over so many bytes to spare.
func (r *pageRow) tighten(k, spare int) {
	if n := r.node(k); cap(n.data)-len(n.data) > spare && len(n.data) < fullPage {
		r.replace(k, n.data.Clone(), plain)
	}
}

// add puts a node of so many elements at an end. The first page has no dropped rows.
func (r *pageRow) add(end list.End, n *node, elements int) {
	serial := r.first + r.n
	if end == list.Front {
		r.first -= elements
		serial = r.first
	}
	r.slots.Push(end, slot{n, serial})
	r.n += elements
	r.nodeBytes += n.size()
}

func (r *pageRow) remove(k int) {
	s, _ := r.slots.RemoveAt(k)
	r.nodeBytes -= s.node.size()
}

// shift accounts for page k having gained elements, by renumbering the shorter side.
func (r *pageRow) shift(k, gained int) {
	r.n += gained
	from, to := k+1, r.pages()
	if k < r.pages()/2 {
		from, to, gained = 0, k+1, -gained
		r.first += gained
	}
	for k := from; k < to && gained != 0; k++ {
		s, _ := r.slots.At(k)
		r.slots.Set(k, slot{s.node, s.serial + gained})
	}
}

func (r *pageRow) push(end list.End, item string) {
	var n *node
	if r.pages() > 0 {
		n = r.open(edge(end, r.pages()-1))
	}
	if n == nil || !hasRoom(n.data, len(item)) {
		if n != nil {
			r.tighten(edge(end, r.pages()-1), cap(n.data)/8)
		}
		n = &node{epoch: r.epoch}
		r.add(end, n, 0)
		r.coolBehind(end)
	}
	r.nodeBytes -= cap(n.data)
	if size := len(n.data) + len(item); size > cap(n.data)-2 && size < fullPage {
		// A long list can afford to grow its page in one step.
		packed.Reserve(&n.data, min(len(item)+r.nodeBytes/64, fullPage-len(n.data)))
	}
	n.data.Insert(edge(end, n.data.Len()), packed.Text(item))
	r.nodeBytes += cap(n.data)
	if r.n++; end == list.Front {
		r.first--
		r.slots.Set(0, slot{n, r.first})
	}
}

// coolBehind follows the addition of a page at an end. It compresses the page
// that has become an inner one, and catches up on those that a shorter row left plain.
func (r *pageRow) coolBehind(end list.End) {
	if r.pages() < compressFrom {
		return
	}
	r.cool(plainPages + edge(end, r.pages()-1-2*plainPages))
	for range 3 { // a page added at the front takes the sweep back by one
		r.sweep = (r.sweep + 1) % uint32(r.pages())
		r.cool(int(r.sweep))
	}
}

// cool compresses page k, if that is worth while.
func (r *pageRow) cool(k int) {
	n := r.node(k)
	if r.pages() < compressFrom || k < plainPages || k >= r.pages()-plainPages || n.heat != plain || len(n.data) > overfullPage {
		return
	}
	if data := compress(n.data); data != nil {
		r.replace(k, data, compressed)
	} else if n.epoch == r.epoch {
		n.heat = incompressible
	}
}

// drop removes n elements from an end.
func (r *pageRow) drop(end list.End, n int) {
	if r.n -= n; r.n == 0 {
		r.slots.Clear()
		r.nodeBytes = 0
		return
	}
	if end == list.Back {
		for r.start(r.pages()-1) >= r.n {
			r.remove(r.pages() - 1)
		}
		last := r.own(r.pages() - 1)
		r.cut(last, r.n-r.start(r.pages()-1), last.data.Len())
	} else {
		for r.first += n; r.start(1) <= 0; {
			r.remove(0)
		}
		if r.node(0).heat == compressed || -r.start(0) > r.n/4 {
			r.open(0)
		}
		r.tighten(r.pages()-1, fullPage/8+r.nodeBytes/16) // room that a longer list could afford
	}
	if r.pages() == 2 {
		r.join(0)
	}
}

// editAt is [List.editAt].
func (r *pageRow) editAt(i int, edit func(p *packed.Page, row int)) {
	k := r.find(i)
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
	case len(n.data) >= sparsePage:
		r.cool(k)
	case !r.join(k):
		r.join(k - 1)
	}
}

func (r *pageRow) thawEnds() {
	for _, k := range [...]int{0, r.pages() - 1} {
		if r.pages() > 0 && r.node(k).heat == compressed {
			r.own(k)
		}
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
	for c, i := right.data.Seek(0, 0), 0; i < len(items); i++ {
		items[i] = packed.Text(c.Text(&block))
		c.Next()
	}
	joined := r.open(k).data.Clone()
	// Text may take several times the room beside another page's stem.
	if joined.InsertEach(joined.Len(), items...); overgrown(joined) {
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
		c := r.node(k).read(&buffer).Seek(max(-start, 0), 0)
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
	return rest
}
