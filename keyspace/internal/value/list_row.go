package value

import (
	"sort"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/list"
)

// The sizes of a list's pages, in bytes.
const (
	sparsePage   = 2 << 10 // a smaller one joins a neighbor if it can
	fullPage     = 8 << 10
	overfullPage = 32 << 10 // a larger one has a single element
)

// hasRoom reports whether a page should take another item, of n bytes. One of
// long items goes on past fullPage until it fills one of the allocator's sizes
// to within 1%, or 4% as it nears overfullPage.
func hasRoom(p packed.Page, n int) bool {
	size, spare := len(p)+n+2, cap(p)-len(p)
	if size+3*p.Len() > overfullPage { // a long item may widen every row's tag
		return len(p) == 0
	}
	return size <= max(fullPage, cap(p)) || len(p) == 0 || spare > len(p)/100*len(p)/fullPage
}

func overgrown(p packed.Page) bool { return len(p) > overfullPage && p.Len() > 1 }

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
	shrinks   bool   // whether the last page that was tried could be compressed
}

type slot struct {
	node   *node
	serial int // of the page's row 0
}

// A node is a page of a long list.
type node struct {
	data  packed.Page
	epoch uint32 // a row may change the node only if they have the same
	heat  heat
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
	// Pages of like elements have like numbers of them.
	if k := int(int64(i) * int64(last) / int64(r.start(last))); r.start(k) <= i && i < r.start(k+1) {
		return k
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
	if k == 0 && r.start(0) < 0 {
		r.cut(n, 0, -r.start(0))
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
	n := r.endFor(end, len(item))
	r.nodeBytes -= cap(n.data)
	if size := len(n.data) + len(item); size > cap(n.data)-2 && size < fullPage {
		// A long list can afford to grow its page in one step.
		packed.Reserve(&n.data, min(len(item)+r.nodeBytes/64, fullPage-len(n.data)))
	}
	if row := edge(end, n.data.Len()); r.shrinks {
		n.data.InsertLoose(row, packed.Text(item))
	} else {
		n.data.Insert(row, packed.Text(item))
	}
	r.nodeBytes += cap(n.data)
	if r.n++; end == list.Front {
		r.first--
		r.slots.Set(0, slot{n, r.first})
	}
}

// endFor returns an open page at an end, with room for an item of so many bytes.
func (r *pageRow) endFor(end list.End, bytes int) *node {
	if r.pages() > 0 {
		k := edge(end, r.pages()-1)
		n := r.open(k)
		if hasRoom(n.data, bytes) {
			return n
		}
		r.tighten(k, cap(n.data)/8)
	}
	n := &node{epoch: r.epoch}
	r.add(end, n, 0)
	n.data = r.coolBehind(end)
	r.nodeBytes += cap(n.data)
	return n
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
