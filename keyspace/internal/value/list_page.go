package value

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/cinnabar/cinnabar/internal/packed"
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

// A node is a page of a long list.
type node struct {
	data  packed.Page
	epoch uint32 // a row may change the node only if they have the same
	heat  heat
}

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
	return decompress(buffer.get(), n.data)
}

func decompress(dst, data []byte) packed.Page {
	page, err := s2.Decode(dst, data)
	if err != nil {
		panic("cinnabar: a list's page is damaged in memory: " + err.Error())
	}
	return page
}

// compress returns a compressed copy of p, or nil unless that saves a quarter.
func compress(p packed.Page) []byte {
	var buffer thawBuffer
	defer buffer.release()
	if data := s2.EncodeBetter(buffer.get(), p); len(data) <= len(p)-len(p)/4 {
		return slices.Clone(data)
	}
	return nil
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
