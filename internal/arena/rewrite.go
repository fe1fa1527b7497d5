package arena

import (
	"sync/atomic"
	"unsafe"
)

// Filler is a byte between records, into which the one before may grow. No record may start with it.
const Filler = 0x80

// SkipFiller returns the offset of the first record in a chunk from at on, or the chunk's length.
func SkipFiller(chunk []byte, at int) int {
	for at < len(chunk) && chunk[at] == Filler {
		at++
	}
	return at
}

func fill(b []byte) {
	for i := range b {
		b[i] = Filler
	}
}

// Text returns bytes of a record as a string. They must never be written again.
func Text(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Lend notes that a string may point into the record at r for ever. Readers may call it
// at the same time. It marks all that the chunk holds so far, so that it seldom writes.
func (a *Arena[M]) Lend(r Ref) {
	if c := &a.chunks[r.Chunk()]; atomic.LoadUint32(&c.lent) <= uint32(r&offsetMask) {
		atomic.StoreUint32(&c.lent, uint32(min(len(c.Data), maxChunk)))
	}
}

// IsLent reports whether [Arena.Lend] may have been called on r.
func (a *Arena[M]) IsLent(r Ref) bool {
	return uint32(r&offsetMask) < atomic.LoadUint32(&a.chunks[r.Chunk()].lent)
}

// Resize changes the length of the record at r from old to n bytes, and reports
// whether there is room. Nothing may point into the bytes that it loses.
func (a *Arena[M]) Resize(r Ref, old, n int) bool {
	c, at := &a.chunks[r.Chunk()], r.Offset()
	had, needs := span(r.Chunk(), old), span(r.Chunk(), n)
	switch end := at + needs; {
	case n <= old:
		fill(c.Data[at+n : at+old])
	case end <= len(c.Data) && SkipFiller(c.Data[:end], at+had) == end:
	case at+had == len(c.Data) && end <= cap(c.Data) && r.Chunk() == int(a.open)-1:
		c.Data = c.Data[:end]
		fill(c.Data[at+n:])
		a.live += needs - had
		return true
	default:
		return false
	}
	c.dead, a.dead, a.live = c.dead+had-needs, a.dead+had-needs, a.live+needs-had
	a.dropIdleChunk()
	return true
}
