package bitmap

import (
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"slices"

	"github.com/cinnabar/cinnabar/bitmap/internal/portable"
)

// Forms returns how many chunks are dense and how many are sparse.
func (b *Bitmap) Forms() (dense, sparse int) {
	for key := b.sparse.nextKey(0); key < noKey; key = b.sparse.nextKey(key + 1) {
		sparse++
	}
	return len(b.blocks), sparse
}

// Check verifies the invariants that Bitmap's fields state.
func (b *Bitmap) Check() error {
	var count int64
	var wordsBytes int32
	for i := range b.blocks {
		k := &b.blocks[i]
		key := int(k.key)
		switch {
		case i > 0 && k.key <= b.blocks[i-1].key:
			return fmt.Errorf("block %d is out of order", key)
		case b.extent(key) <= 0 || len(k.words) != wordsFor(b.extent(key)):
			return fmt.Errorf("block %d has %d words for %d bytes", key, len(k.words), b.extent(key))
		case countOnes(k.words) != k.count || countOnes(k.words[:cap(k.words)]) != k.count:
			return fmt.Errorf("block %d does not have %d bits", key, k.count)
		case light(k.count, b.extent(key)):
			return fmt.Errorf("block %d is light", key)
		case b.sparse.chunkCount(key) > 0:
			return fmt.Errorf("chunk %d is in both forms", key)
		}
		count += int64(k.count)
		wordsBytes += k.wordsBytes()
	}
	if count += b.sparse.count(0, maxBits); count != b.count || wordsBytes != b.wordsBytes {
		return fmt.Errorf("%d bits and %d bytes are recorded as %d and %d", count, wordsBytes, b.count, b.wordsBytes)
	}
	if at := b.nextSet(b.bitLen()); at != maxBits {
		return fmt.Errorf("bit %d is set, past %d bytes", at, b.length)
	}
	return errors.Join(b.checkSlabs(), b.sparse.check())
}

// checkSlabs verifies that the blocks of each slab follow one another in memory.
func (b *Bitmap) checkSlabs() error {
	next := map[slabID]uintptr{}
	for _, k := range b.blocks {
		at := reflect.ValueOf(k.words).Pointer()
		if want, ok := next[k.slab]; k.slab != 0 && ok && at != want {
			return fmt.Errorf("block %d does not follow the rest of its slab", k.key)
		}
		next[k.slab] = at + chunkBytes
	}
	return nil
}

func (s *sparse) check() error {
	if s == nil {
		return nil
	}
	if len(s.parts) == 0 || len(s.parts) != bits.OnesCount32(s.present) {
		return fmt.Errorf("%d parts are recorded as %b", len(s.parts), s.present)
	}
	for i := range noKey / partKeys {
		if p := s.part(i); p != nil {
			if err := p.check(i); err != nil {
				return fmt.Errorf("part %d: %w", i, err)
			}
		}
	}
	return nil
}

func (p *part) check(number int) error {
	data, _ := p.set.ToBytes()
	chunks, err := portable.Parse(data)
	switch {
	case err != nil:
		return err
	case len(chunks) == 0 || len(chunks) != int(p.chunks) || p.slots < p.chunks || uint64(p.count) != p.set.GetCardinality():
		return fmt.Errorf("%d chunks and their bits are recorded as %+v", len(chunks), *p)
	case p.low > p.set.Minimum() || p.high < p.set.Maximum():
		return fmt.Errorf("a bit is outside %d to %d", p.low, p.high)
	case slices.ContainsFunc(chunks, func(c portable.Chunk) bool {
		return partOf(int(c.Key)) != number || c.Touching || c.Kind == portable.Runs && !p.runs
	}):
		return errors.New("a chunk is out of place, or has runs that touch or are unrecorded")
	}
	dataBytes, followed := 0, 0
	for _, c := range chunks {
		dataBytes += max(int(adopt(p.chunk(int(c.Key))).dataBytes), 2*int(p.room[c.Key]))
		if p.room[c.Key] > 0 {
			followed++
		}
	}
	// Roaring counts a few bytes of header for some kinds of chunk.
	if off := int(p.dataBytes) - dataBytes; followed != len(p.room) || max(off, -off) > 32*int(p.slots) {
		return fmt.Errorf("%d bytes and %d edited chunks are recorded as %d and %d", dataBytes, followed, p.dataBytes, len(p.room))
	}
	return nil
}
