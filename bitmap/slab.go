package bitmap

import "slices"

// Allocating a result's blocks one by one takes several times as long as working
// them out, so neighbors share a slab. A slab is always wholly in use: when it
// loses a block, the others move to memory of their own.

// slabBlocks is the most blocks in a slab, which is then 256 KiB.
const slabBlocks = 32

// A slabID is one more than the key that a slab was made for, or 0 for no slab.
type slabID uint16

// space returns where the words of the block for key will be, if it is added next.
// They may hold anything.
func (w *builder) space(key int) []uint64 {
	width := wordsFor(w.b.extent(key))
	if width < chunkWords { // the last chunk
		if w.last == nil {
			w.last = newWords(width)
		}
		return w.last
	}
	if len(w.free) == 0 {
		n := max(min(len(w.b.blocks), slabBlocks, w.b.ByteLen()/chunkBytes-key), 1)
		if w.free, w.slab = make([]uint64, n*chunkWords), 0; n > 1 {
			w.slab = slabID(key + 1)
		}
	}
	return w.free[:chunkWords:chunkWords]
}

// claim keeps the space that was last returned, and returns its slab.
func (w *builder) claim(words []uint64) slabID {
	if len(words) < chunkWords {
		return 0
	}
	w.free = w.free[chunkWords:]
	return w.slab
}

// dropFree lets go of the space that no block has claimed.
func (w *builder) dropFree() {
	if len(w.free) > 0 {
		w.b.leaveSlabs(w.slab, w.slab)
		w.free = nil
	}
}

// leaveSlabs moves the blocks out of the slabs from first to last.
func (b *Bitmap) leaveSlabs(first, last slabID) {
	for i := 0; last > 0 && i < len(b.blocks); i++ {
		if k := &b.blocks[i]; first <= k.slab && k.slab <= last {
			k.words, k.slab = slices.Clone(k.words[:chunkWords])[:len(k.words)], 0
		}
	}
}
