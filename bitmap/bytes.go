package bitmap

import (
	"encoding/binary"
	"io"
	"math/bits"
)

// FromBytes returns a bitmap that holds a copy of p, in which bit 0 is the top
// bit of p[0]. It returns [ErrTooLarge] if p is longer than [MaxBytes].
//
// Cost: O(len(p)). Redis: SET.
func FromBytes[S ~string | ~[]byte](p S) (*Bitmap, error) {
	if err := checkSpan(0, len(p)); err != nil {
		return nil, err
	}
	b := new(Bitmap)
	b.write([]byte(p), 0) // a string is not copied, as write neither keeps nor changes it
	return b, nil
}

// Bytes returns a copy of b's bytes, all [Bitmap.ByteLen] of them even if b is
// sparse. [Bitmap.ReadAt] reads a part.
//
// Cost: O(b.ByteLen()). Redis: GET.
func (b *Bitmap) Bytes() []byte {
	p := make([]byte, b.length)
	b.read(p, 0)
	return p
}

// ReadAt implements [io.ReaderAt]. It returns [io.EOF] if b ends before p is
// full, and [ErrNegative] for a negative offset.
//
// Cost: O(len(p)), and a look-up. Redis: GETRANGE.
func (b *Bitmap) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, ErrNegative
	}
	if offset < int64(b.length) {
		n = min(len(p), b.ByteLen()-int(offset))
		clear(p[:n])
		b.read(p[:n], int(offset))
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// WriteAt implements [io.WriterAt]. It pads b with zeros up to offset, unless p
// is empty. It writes all of p, or nothing and returns [ErrNegative] or
// [ErrTooLarge].
//
// Cost: O(len(p)) amortized, and a look-up. Redis: SETRANGE, APPEND.
func (b *Bitmap) WriteAt(p []byte, offset int64) (n int, err error) {
	if err := checkSpan(offset, len(p)); err != nil {
		return 0, err
	}
	b.write(p, int(offset))
	return len(p), nil
}

// read fills p, which is all zeros and ends within the length, from offset.
func (b *Bitmap) read(p []byte, offset int) {
	from, to := 8*int64(offset), 8*int64(offset+len(p))
	i, _ := b.find(keyOf(from))
	for ; i < len(b.blocks) && firstBit(int(b.blocks[i].key)) < to; i++ {
		readChunk(p, offset, b.blocks[i].key, b.blocks[i].words)
	}
	count := b.sparse.count(from, to)
	if count > 2*fewReads {
		b.readSparse(p, offset)
		return
	}
	for at := from - 1; count > 0; count-- {
		at = b.sparse.next(at + 1)
		p[(at-from)/8] |= 0x80 >> (at % 8)
	}
}

func (b *Bitmap) readSparse(p []byte, offset int) {
	last := (offset + len(p) - 1) / chunkBytes
	for key := b.sparse.nextKey(offset / chunkBytes); key <= last; key = b.sparse.nextKey(key + 1) {
		var words [chunkWords]uint64
		b.sparse.orInto(words[:], key)
		readChunk(p, offset, uint16(key), words[:])
	}
}

// readChunk fills the part of p, which starts at offset, that a chunk covers.
func readChunk(p []byte, offset int, key uint16, words []uint64) {
	start := int(key)*chunkBytes - offset
	readWords(p[max(start, 0):min(start+chunkBytes, len(p))], words, max(-start, 0))
}

func (b *Bitmap) write(p []byte, offset int) {
	if len(p) > 0 && offset+len(p) > b.ByteLen() {
		b.grow(offset + len(p))
	}
	for len(p) > 0 {
		at := offset % chunkBytes
		n := min(len(p), chunkBytes-at)
		b.writeChunk(offset/chunkBytes, at, p[:n])
		p, offset = p[n:], offset+n
	}
}

// writeChunk writes p at byte at of a chunk, within the chunk's extent.
func (b *Bitmap) writeChunk(key, at int, p []byte) {
	i, dense := b.find(key)
	if !dense {
		count := b.sparse.chunkCount(key)
		added := countUpTo(p, chunkBytes/4) // any more is heavy whatever the extent
		if !heavy(int64(count+added), b.extent(key)) && b.sparse.editable(key, count) {
			b.writeSparse(key, at, p, count, added)
			return
		}
		b.promote(i, key)
	}
	k := &b.blocks[i]
	gained := writeWords(k.words, p, at)
	k.count += int32(gained)
	b.count += int64(gained)
	b.demoteIfLight(i)
}

// writeSparse is writeChunk for a chunk that stays sparse. The chunk has count
// set bits, and p has added.
func (b *Bitmap) writeSparse(key, at int, p []byte, count, added int) {
	from := firstBit(key) + 8*int64(at)
	to := from + 8*int64(len(p))
	removed := int(b.sparse.count(from, to))
	if removed > 0 {
		b.editSparse(key, func(p *part) { p.remove(from, to, count, removed) })
	}
	b.count += int64(added - removed)
	count -= removed
	for added > 0 {
		var words [64]uint64
		var buffer [64]uint32
		n := min(len(p), 8*len(words))
		if ones := writeWords(words[:], p[:n], 0); ones > 0 {
			b.addSparse(appendOffsets(buffer[:0], from, words[:wordsFor(n)]), count)
			count, added = count+ones, added-ones
		}
		p, from = p[n:], from+8*int64(n)
	}
}

// countUpTo counts the set bits in p, but may stop once it has reached limit.
func countUpTo(p []byte, limit int) (count int) {
	for ; len(p) >= 8; p = p[8:] {
		if count += bits.OnesCount64(binary.LittleEndian.Uint64(p)); count >= limit {
			return count
		}
	}
	for _, c := range p {
		count += bits.OnesCount8(c)
	}
	return count
}
