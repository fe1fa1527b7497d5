package value

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/list"
)

const (
	// Pages are compressed only in a row of compressFrom or more, where reading
	// one takes about as long as Redis takes to walk to it.
	compressFrom = 2048
	plainPages   = 4 // at either end
)

type heat uint8

const (
	plain          heat = iota
	incompressible      // plain, and not worth another try until it changes
	compressed
)

// read returns the node's page, which holds until buffer is used again.
func (n *node) read(buffer *thawBuffer) packed.Page {
	if n.heat != compressed {
		return n.data
	}
	page, err := s2.Decode(buffer.get(), n.data)
	if err != nil {
		panic("cinnabar: a list's page is damaged in memory: " + err.Error())
	}
	return page
}

// compress compresses page k, if it is an inner one and that saves half. Packed numbers
// and names often save less, in so many short matches that a read takes ten times as long.
// It returns the page's old array, if another page may have that.
func (r *pageRow) compress(k int) (spare packed.Page) {
	n := r.node(k)
	if k < plainPages || k >= r.pages()-plainPages || n.heat != plain || len(n.data) > overfullPage {
		return nil
	}
	var buffer thawBuffer
	defer buffer.release()
	loose := n.data.Loosened()
	data := s2.Encode(buffer.get(), loose)
	if r.shrinks = len(data) <= len(n.data)/2 && len(loose) <= overfullPage; r.shrinks {
		r.replace(k, slices.Clone(data), compressed)
	}
	switch {
	case n.epoch != r.epoch:
	case !r.shrinks:
		n.heat = incompressible
	case cap(n.data) <= fullPage+fullPage/4: // a page fills the array that it is given
		return n.data[:0]
	}
	return nil
}

// coolBehind follows the addition of a page at an end. It sweeps on over the pages that
// were left plain, compresses the one that has become an inner one, and returns its array.
func (r *pageRow) coolBehind(end list.End) (spare packed.Page) {
	if r.pages() < compressFrom {
		r.shrinks = false
		return nil
	}
	r.sweep = (r.sweep + 2 - uint32(end)) % uint32(r.pages()) // a page added at the front has renumbered the others
	r.compress(int(r.sweep))
	return r.compress(plainPages + edge(end, r.pages()-1-2*plainPages))
}

func (r *pageRow) thawEnds() {
	for _, k := range [...]int{0, r.pages() - 1} {
		if r.pages() > 0 && r.node(k).heat == compressed {
			r.own(k)
		}
	}
}

// A thawBuffer borrows an array the first time that it is needed.
type thawBuffer struct{ array *thawArray }

type thawArray [overfullPage + 64]byte

var thawArrays = sync.Pool{New: func() any { return new(thawArray) }}

func (b *thawBuffer) get() []byte {
	if b.array == nil {
		b.array = thawArrays.Get().(*thawArray)
	}
	return b.array[:]
}

func (b *thawBuffer) release() {
	if b.array != nil {
		thawArrays.Put(b.array)
	}
}
