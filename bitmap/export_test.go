package bitmap

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/cinnabar/cinnabar/bitmap/internal/portable"
)

// Forms returns how many chunks are dense and how many are sparse.
func (b *Bitmap) Forms() (dense, sparse int) {
	if b.sparse != nil {
		sparse = int(b.sparse.chunks)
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
	chunks, err := portable.Parse(portable.Encode(s.all()))
	switch {
	case err != nil:
		return err
	case len(chunks) == 0 || len(chunks) != int(s.chunks) || s.peak < s.chunks:
		return fmt.Errorf("%d sparse chunks are recorded as %d, at most %d", len(chunks), s.chunks, s.peak)
	case !s.runs && slices.ContainsFunc(chunks, func(c chunk) bool { return c.Kind == portable.Runs }):
		return errors.New("there are unrecorded runs")
	}
	dataBytes, followed := 0, 0
	for _, c := range chunks {
		dataBytes += max(len(c.Data), 2*int(s.room[c.Key]))
		if s.room[c.Key] > 0 {
			followed++
		}
	}
	// Roaring counts a few bytes of header for some kinds of chunk.
	if off := int(s.dataBytes) - dataBytes; followed != len(s.room) || max(off, -off) > 32*int(s.peak) {
		return fmt.Errorf("%d bytes and %d edited chunks are recorded as %d and %d", dataBytes, followed, s.dataBytes, len(s.room))
	}
	return nil
}
