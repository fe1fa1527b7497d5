package bitmap

import (
	"github.com/bits-and-blooms/bitset"

	"github.com/cinnabar/cinnabar/bitmap/internal/portable"
)

// complement flips b's bits up to its length.
func complement(b *Bitmap) *Bitmap {
	out, from := newBuilder(b.length), b.cursor()
	scratch := make([]uint64, wordsFor(b.extent(0)))
	for key := 0; b.extent(key) > 0; key++ {
		extent := b.extent(key)
		var c chunk
		if from.key() == key {
			c = from.take(key)
		} else if extent == chunkBytes {
			out.add(portable.Full(uint16(key)))
			continue
		}
		words := scratch[:wordsFor(extent)]
		clear(words)
		c.OrInto(words)
		bitset.From(words).FlipRange(0, 8*uint(extent))
		flipped := chunk{Key: uint16(key), Kind: portable.Words, Count: 8*int32(extent) - c.Count, Words: words}
		if c.Kind != portable.Words && flipped.Count > 0 {
			if runs, ok := flipped.AsRuns(min(extent/2, 2*int(flipped.Count)-4)); ok {
				flipped = runs
			}
		}
		out.add(flipped)
	}
	return out.finish()
}
