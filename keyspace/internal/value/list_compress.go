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

// compress compresses page k, if it is an inner one and that saves a quarter.
func (r *pageRow) compress(k int) {
	n := r.node(k)
	if k < plainPages || k >= r.pages()-plainPages || n.heat != plain || len(n.data) > overfullPage {
		return
	}
	var buffer thawBuffer
	defer buffer.release()
	loose := n.data.Loosened()
	if data := s2.EncodeBetter(buffer.get(), loose); len(data) <= len(n.data)-len(n.data)/4 && len(loose) <= overfullPage {
		r.replace(k, slices.Clone(data), compressed)
	} else if n.epoch == r.epoch {
		n.heat = incompressible
	}
}

// coolBehind follows the addition of a page at an end. It compresses the page
// that has become an inner one, and sweeps on over those that were left plain.
func (r *pageRow) coolBehind(end list.End) {
	if r.pages() < compressFrom {
		return
	}
	r.compress(plainPages + edge(end, r.pages()-1-2*plainPages))
	for range 3 { // a page added at the front takes the sweep back by one
		r.sweep = (r.sweep + 1) % uint32(r.pages())
		r.compress(int(r.sweep))
	}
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
