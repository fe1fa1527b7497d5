// Package portable reads and writes roaring's portable format a chunk at a
// time, which the roaring package has no calls for. The format is described at
// https://github.com/RoaringBitmap/RoaringFormatSpec.
package portable

import (
	"encoding/binary"
	"math/bits"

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

// The layouts. Numbers in Data are little-endian.
const (
	Array Kind = iota // Data is the 16-bit values, ascending
	Runs              // Data is 16-bit pairs: a first value, and how many follow it
	Bits              // Data is ChunkWords 64-bit words
	Words             // Words is up to ChunkWords words; written as Array or Bits
)

// A Chunk is the values that have Key as their upper 16 bits.
type Chunk struct {
	Key   uint16
	Kind  Kind
	Count int32
	Data  []byte
	Words []uint64
}

var (
	le      = binary.LittleEndian
	fullRun = []byte{0, 0, 0xff, 0xff}
)

// Full returns a chunk that has every value. Its Data must not be changed.
func Full(key uint16) Chunk {
	return Chunk{Key: key, Kind: Runs, Count: ChunkBits, Data: fullRun}
}

// OrInto sets the bits of c's values in dst, which must reach c.Max.
func (c *Chunk) OrInto(dst []uint64) {
	switch c.Kind {
	case Array:
		for p := c.Data; len(p) >= 2; p = p[2:] {
			v := le.Uint16(p)
			dst[v/64] |= 1 << (v % 64)
		}
	case Runs:
		set := bitset.From(dst)
		for p := c.Data; len(p) >= 4; p = p[4:] {
			first, last := run(p)
			set.SetRange(uint(first), uint(last)+1)
		}
	case Bits:
		p := c.Data[:8*len(dst)]
		for i := range dst {
			dst[i] |= le.Uint64(p[8*i : 8*i+8])
		}
	case Words:
		bitset.From(dst).InPlaceUnion(bitset.From(c.Words))
	}
}

// Max returns the greatest value in c, which must not be empty.
func (c *Chunk) Max() int {
	switch c.Kind {
	case Array:
		return int(le.Uint16(c.Data[len(c.Data)-2:]))
	case Runs:
		_, last := run(c.Data[len(c.Data)-4:])
		return last
	default:
		var words [ChunkWords]uint64
		c.OrInto(words[:])
		last, _ := bitset.From(words[:]).PreviousSet(ChunkBits - 1)
		return int(last)
	}
}

// AsArray returns a copy of c, which is of kind Words, as an Array.
func (c *Chunk) AsArray() Chunk {
	return Chunk{Key: c.Key, Kind: Array, Count: c.Count, Data: appendValues(make([]byte, 0, 2*c.Count), c.Words)}
}

// AsRuns returns a copy of c, which is of kind Words, as Runs. It reports
// false if that takes more than limit bytes.
func (c *Chunk) AsRuns(limit int) (Chunk, bool) {
	var data []byte
	set := bitset.From(c.Words)
	for first, ok := set.NextSet(0); ok; {
		if len(data)+4 > limit {
			return Chunk{}, false
		}
		end, found := set.NextClear(first)
		if !found {
			end = set.Len()
		}
		data = le.AppendUint16(le.AppendUint16(data, uint16(first)), uint16(end-first-1))
		first, ok = set.NextSet(end)
	}
	return Chunk{Key: c.Key, Kind: Runs, Count: c.Count, Data: data}, true
}

// run decodes the run at the start of p.
func run(p []byte) (first, last int) {
	first = int(le.Uint16(p))
	return first, first + int(le.Uint16(p[2:]))
}

func appendValues(p []byte, words []uint64) []byte {
	for i, w := range words {
		for ; w != 0; w &= w - 1 {
			p = le.AppendUint16(p, uint16(64*i+bits.TrailingZeros64(w)))
		}
	}
	return p
}
