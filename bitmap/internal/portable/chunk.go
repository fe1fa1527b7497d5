// Package portable checks data in roaring's portable format, which is described
// at https://github.com/RoaringBitmap/RoaringFormatSpec.
//
// The roaring package decodes without checking. Its Validate takes time that is
// quadratic in a chunk's runs, and refuses some runs that the format allows.
package portable

import (
	"encoding/binary"

	"github.com/bits-and-blooms/bitset"
)

// The size of a chunk.
const (
	ChunkBits  = 1 << 16
	ChunkBytes = ChunkBits / 8
	ChunkWords = ChunkBits / 64
)

// MaxArray is the most values that an [Array] holds.
const MaxArray = 4096

// A Kind says how a chunk lays out its values.
type Kind uint8

// The layouts. Numbers in a chunk's data are little-endian.
const (
	Array Kind = iota // 16-bit values, ascending
	Runs              // 16-bit pairs: a first value, and how many follow it
	Bits              // ChunkWords 64-bit words
)

// A Chunk is the values that have Key as their upper 16 bits.
type Chunk struct {
	Key      uint16
	Kind     Kind
	Touching bool // a run starts where the one before it ends
	Count    int32
	Max      int // the lower 16 bits of the greatest value
	data     []byte
}

var le = binary.LittleEndian

// Fill sets words, which must reach c.Max, to the bits of a chunk that is not of
// kind Runs.
func (c *Chunk) Fill(words []uint64) {
	if c.Kind == Bits {
		for i := range words {
			words[i] = le.Uint64(c.data[8*i : 8*i+8])
		}
		return
	}
	set := bitset.From(words).ClearAll()
	for p := c.data; len(p) >= 2; p = p[2:] {
		set.Set(uint(le.Uint16(p)))
	}
}
