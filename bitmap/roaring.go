package bitmap

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/cinnabar/cinnabar/bitmap/internal/portable"
)

// WriteRoaring writes the offsets of the set bits in roaring's portable format,
// which the roaring libraries of other languages read. The format has no place
// for the length: to keep trailing zeros, save [Bitmap.ByteLen] beside it and
// call [Bitmap.Resize] after [FromRoaring].
//
// Cost: the size of b in memory.
func (b *Bitmap) WriteRoaring(w io.Writer) error {
	set := b.asSet()
	buffered := bufio.NewWriterSize(w, int(min(set.GetSerializedSizeInBytes(), 64<<10)))
	if _, err := set.WriteTo(buffered); err != nil {
		return err
	}
	return buffered.Flush()
}

// asSet returns the set bits as one roaring bitmap, which may share c's memory.
func (c contents) asSet() *roaring.Bitmap {
	var sets []*roaring.Bitmap
	if c.sparse != nil {
		for _, p := range c.sparse.parts {
			sets = append(sets, p.set)
		}
	}
	for rest := c.blocks; len(rest) > 0; {
		// Blocks with consecutive keys go over together.
		first, stretch := int(rest[0].key), make([][]uint64, 0, 1)
		for ; len(rest) > 0 && int(rest[0].key) == first+len(stretch); rest = rest[1:] {
			stretch = append(stretch, rest[0].words)
		}
		set := roaring.FromDense(slices.Concat(stretch...), false)
		if first > 0 {
			set = roaring.AddOffset64(set, firstBit(first))
		}
		sets = append(sets, set)
	}
	return unionOf(sets)
}

// FromRoaring decodes p, which is in roaring's portable format, into a bitmap
// that ends with the byte of its last set bit and shares nothing with p. Data
// that is damaged, cut short or followed by more gives [ErrCorrupt]. Roaring's
// 64-bit and frozen formats give [errors.ErrUnsupported].
//
// Cost: O(len(p)) in time and memory, whatever p claims.
func FromRoaring(p []byte) (*Bitmap, error) {
	chunks, err := portable.Parse(p)
	if err != nil {
		if format, ok := portable.OtherFormat(p); ok {
			return nil, fmt.Errorf("%w: the data is in %s, and a bitmap reads the portable 32-bit one", errors.ErrUnsupported, format)
		}
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	b := new(Bitmap)
	var count int64
	for _, c := range chunks {
		count += int64(c.Count)
		b.length = int32(int(c.Key)*chunkBytes + c.Max/8 + 1)
	}
	out, sparse := builder{b: b}, chunks[:0]
	for _, c := range chunks {
		if key := int(c.Key); c.Kind != portable.Runs && heavy(count, b.ByteLen()) && heavy(int64(c.Count), b.extent(key)) {
			words := out.space(key)
			c.Fill(words)
			out.add(key, words, c.Count)
		} else {
			sparse = append(sparse, c)
		}
	}
	out.finish()
	if err := b.decodeSparse(p, sparse); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	return b, nil
}

// decodeSparse gives b a copy of some of the chunks of p, which is valid.
func (b *Bitmap) decodeSparse(p []byte, chunks []portable.Chunk) error {
	if len(chunks) == 0 {
		return nil
	}
	view := roaring.New()
	if _, err := view.FromBuffer(p); err != nil {
		return err
	}
	for len(chunks) > 0 {
		i, mask, touching := partOf(int(chunks[0].Key)), roaring.New(), false
		for ; len(chunks) > 0 && partOf(int(chunks[0].Key)) == i; chunks = chunks[1:] {
			key := int(chunks[0].Key)
			mask.AddRange(uint64(firstBit(key)), uint64(firstBit(key+1)))
			touching = touching || chunks[0].Touching
		}
		set := roaring.And(mask, view)
		if touching { // roaring's searches expect a gap between runs, and a union joins those with none
			set = roaring.Or(set, set)
			set.RunOptimize()
			set = set.Clone()
		}
		b.addPart(i, adopt(set))
	}
	return nil
}
