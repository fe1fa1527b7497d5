package bitmap

import (
	"cmp"
	"slices"
)

// Each chunk changes form by itself, when it is written, so no write converts
// more than it touches. A chunk's extent is its bytes that lie within the
// length. It may become a block when heavy and stops being one when light. The
// two are a factor of four apart, so alternating writes do not flip it.
//
// SetBit promotes a chunk only if the whole bitmap is heavy as well. A sparse
// bitmap with a few clusters thus stays in roaring, and roaring's own
// operations combine it.

// heavy reports whether about 1 bit in 32 is set, or the bytes are so few that
// roaring's overhead would exceed them.
func heavy(count int64, bytes int) bool { return 4*count+128 >= int64(bytes) }

// light reports whether under about 1 bit in 128 is set.
func light(count int32, bytes int) bool { return 16*int(count)+256 < bytes }

// extentOf returns how many bytes of a chunk lie within a length.
func extentOf(key int, length int32) int { return min(int(length)-key*chunkBytes, chunkBytes) }

func (b *Bitmap) extent(key int) int { return extentOf(key, b.length) }

// find returns the index of key's block, or the index at which it would go.
func (b *Bitmap) find(key int) (i int, dense bool) {
	if key < len(b.blocks) && int(b.blocks[key].key) == key {
		return key, true
	}
	return b.search(key)
}

func (b *Bitmap) search(key int) (i int, dense bool) {
	lo, hi := 0, len(b.blocks)
	for lo < hi {
		if mid := (lo + hi) / 2; int(b.blocks[mid].key) < key {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo, lo < len(b.blocks) && int(b.blocks[lo].key) == key
}

// promote turns a sparse chunk, which may be empty, into the block at index i.
func (b *Bitmap) promote(i, key int) {
	k := block{key: uint16(key), words: newWords(wordsFor(b.extent(key)))}
	b.sparse.orInto(k.words, key)
	k.count = int32(b.dropSparse(key))
	b.blocks = slices.Insert(b.blocks, i, k)
	b.wordsBytes += k.wordsBytes()
}

// newWords returns n zero words, with all the capacity that their allocation has.
func newWords(n int) []uint64 { return append([]uint64(nil), make([]uint64, n)...) }

// demoteIfLight moves the block at index i to the sparse form if it is light.
func (b *Bitmap) demoteIfLight(i int) {
	if k := &b.blocks[i]; light(k.count, b.extent(int(k.key))) {
		b.demote(i)
	}
}

func (b *Bitmap) demote(i int) {
	k := b.blocks[i]
	b.removeBlocks(i, i+1)
	if k.count > 0 {
		b.addSparse(appendOffsets(make([]uint32, 0, k.count), firstBit(int(k.key)), k.words), 0)
	}
}

// removeBlocks drops blocks[i:j], leaving b.count to the caller.
func (b *Bitmap) removeBlocks(i, j int) {
	var first, last slabID
	for _, k := range b.blocks[i:j] {
		b.wordsBytes -= k.wordsBytes()
		first, last = cmp.Or(first, k.slab), max(last, k.slab)
	}
	if b.blocks = slices.Delete(b.blocks, i, j); len(b.blocks) <= cap(b.blocks)/4 {
		b.blocks = append([]block(nil), b.blocks...)
	}
	b.leaveSlabs(first, last)
}

// addSparse sets the bits at offsets, in one sparse chunk that has count set bits
// and none of those. It leaves b.count to the caller.
func (b *Bitmap) addSparse(offsets []uint32, count int) {
	b.editSparse(keyOf(int64(offsets[0])), func(p *part) { p.add(offsets, count) })
}

// setSparse flips a bit in a sparse chunk that has count set bits.
func (b *Bitmap) setSparse(offset uint32, on bool, count int) {
	b.editSparse(keyOf(int64(offset)), func(p *part) { p.flip(offset, on, count) })
	if on {
		b.count++
	} else {
		b.count--
	}
}

// grow extends b with zeros to a greater length.
func (b *Bitmap) grow(length int) {
	b.length = int32(length)
	if last := len(b.blocks) - 1; last >= 0 {
		if k := &b.blocks[last]; light(k.count, b.extent(int(k.key))) {
			b.demote(last)
		} else {
			b.fit(k)
		}
	}
}

// growForBit is grow for SetBit. A bitmap that is filled in order starts as a
// block. If it is not heavy when it leaves that chunk, it moves to roaring.
func (b *Bitmap) growForBit(length int) {
	leaves := (length-1)/chunkBytes > (b.ByteLen()-1)/chunkBytes
	b.grow(length)
	if leaves && len(b.blocks) == 1 && b.sparse == nil && !heavy(b.count, length) && b.count <= chunkBytes/2 {
		b.demote(0)
	}
}

// truncate cuts b to a lesser length.
func (b *Bitmap) truncate(length int) {
	key, at := length/chunkBytes, length%chunkBytes
	if at > 0 {
		b.writeChunk(key, at, zeros[:b.extent(key)-at])
		key++
	}
	for last := b.sparse.previous(maxBits - 1); last >= firstBit(key); last = b.sparse.previous(last) {
		b.count -= int64(b.dropSparse(keyOf(last)))
	}
	i, _ := b.find(key)
	for _, k := range b.blocks[i:] {
		b.count -= int64(k.count)
	}
	b.removeBlocks(i, len(b.blocks))
	b.length = int32(length)
	if i > 0 {
		b.fit(&b.blocks[i-1])
	}
}

// zeros is never written.
var zeros [chunkBytes]byte

// fit gives k the words that its extent needs.
func (b *Bitmap) fit(k *block) {
	n, room := wordsFor(b.extent(int(k.key))), cap(k.words)
	if n > room || n < room/4 {
		b.leaveSlabs(k.slab, k.slab)
		old := k.words
		k.words = newWords(max(n, min(2*min(n, room), chunkWords)))
		copy(k.words, old)
		b.wordsBytes += 8 * int32(cap(k.words)-room)
	}
	k.words = k.words[:n]
}
