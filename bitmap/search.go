package bitmap

import (
	"iter"
	"math/bits"
	"sort"

	"github.com/cinnabar/cinnabar/internal/span"
)

// CountRange returns the number of set bits from bit start to bit stop.
//
// Cost: O(1) for each 8 KiB of the range that has a set bit, and a scan of up
// to 8 KiB at each end. Redis: BITCOUNT with BIT.
func (b *Bitmap) CountRange(start, stop int64) int64 {
	return b.countBetween(span.Clamp(start, stop, b.bitLen()))
}

// CountByteRange is [Bitmap.CountRange] from byte start to byte stop.
//
// Redis: BITCOUNT with BYTE.
func (b *Bitmap) CountByteRange(start, stop int64) int64 {
	from, to := span.Clamp(start, stop, int64(b.length))
	return b.countBetween(8*from, 8*to)
}

// Pos returns the offset of the first bit equal to on from bit start to bit
// stop. It reports false if there is none, and never looks past the length.
//
// Cost: O(1) for each full 8 KiB that it passes, and a scan of up to 8 KiB at
// each end. Redis: BITPOS with BIT.
func (b *Bitmap) Pos(on bool, start, stop int64) (offset int64, ok bool) {
	from, to := span.Clamp(start, stop, b.bitLen())
	return b.first(on, from, to)
}

// BytePos is [Bitmap.Pos] from byte start to byte stop. The result is still
// the offset of a bit.
//
// Redis: BITPOS with BYTE.
func (b *Bitmap) BytePos(on bool, start, stop int64) (offset int64, ok bool) {
	from, to := span.Clamp(start, stop, int64(b.length))
	return b.first(on, 8*from, 8*to)
}

// NextSet returns the first set bit at or after from, or false if there is none.
//
// Cost: as [Bitmap.Pos].
func (b *Bitmap) NextSet(from uint32) (offset uint32, ok bool) {
	at, ok := b.first(true, int64(from), maxBits)
	return uint32(at), ok
}

// NextClear returns the first clear bit at or after from. Bits past the length
// are clear, so it reports false only if all are set up to offset 2^32-1.
//
// Cost: as [Bitmap.Pos].
func (b *Bitmap) NextClear(from uint32) (offset uint32, ok bool) {
	at, ok := b.first(false, int64(from), maxBits)
	return uint32(at), ok
}

// PrevSet returns the last set bit at or before from, or false if there is none.
//
// Cost: as [Bitmap.Pos].
func (b *Bitmap) PrevSet(from uint32) (offset uint32, ok bool) {
	last := b.sparse.previous(int64(from))
	i, _ := b.find(keyOf(int64(from)) + 1)
	for i--; i >= 0 && int(b.blocks[i].key) >= keyOf(last); i-- {
		k := &b.blocks[i]
		base := firstBit(int(k.key))
		if at, ok := k.bits().PreviousSet(min(uint(int64(from)-base), k.bits().Len()-1)); ok {
			return uint32(base) + uint32(at), true
		}
	}
	return uint32(max(last, 0)), last >= 0
}

// PrevClear returns the last clear bit at or before from, or false if there is
// none. Bits past the length are clear.
//
// Cost: as [Bitmap.Pos].
func (b *Bitmap) PrevClear(from uint32) (offset uint32, ok bool) {
	if !b.GetBit(from) {
		return from, true
	}
	for to := int64(from) + 1; to > 0; {
		key := keyOf(to - 1)
		base := firstBit(key)
		if i, dense := b.find(key); !dense {
			if n := b.sparse.streak(to, base-to); n < to-base {
				return uint32(to - 1 - n), true
			}
		} else if k := &b.blocks[i]; k.count < chunkBits {
			if at, ok := k.bits().PreviousClear(uint(to - 1 - base)); ok {
				return uint32(base) + uint32(at), true
			}
		}
		to = base
	}
	return 0, false
}

// All yields the offsets of the set bits in ascending order. The loop body may
// change b: a bit that stays set throughout is yielded once, and one that
// changes ahead of the walk may or may not be.
//
// Cost: the size of b in memory, and O(1) for each offset.
func (b *Bitmap) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for from := b.nextSet(0); from < maxBits; from = b.nextSet(from) {
			key := keyOf(from)
			if i, dense := b.find(key); dense {
				if !yieldWords(key, b.blocks[i].words, yield) {
					return
				}
			} else if !b.sparse.yieldChunk(from, yield) {
				return
			}
			from = firstBit(key + 1)
		}
	}
}

// yieldChunk yields a copy of the chunk whose first set bit is at offset first.
func (s *sparse) yieldChunk(first int64, yield func(uint32) bool) bool {
	key := keyOf(first)
	count := s.chunkCount(key)
	if count > fewReads {
		var words [chunkWords]uint64
		s.orInto(words[:], key)
		return yieldWords(key, words[:], yield)
	}
	offsets := [fewReads]uint32{uint32(first)}
	for i := 1; i < count; i++ {
		offsets[i] = uint32(s.next(int64(offsets[i-1]) + 1))
	}
	for _, offset := range offsets[:count] {
		if !yield(offset) {
			return false
		}
	}
	return true
}

func yieldWords(key int, words []uint64, yield func(uint32) bool) bool {
	base := uint32(firstBit(key))
	for i, w := range words {
		for ; w != 0; w &= w - 1 {
			if !yield(base + uint32(64*i+bits.TrailingZeros64(w))) {
				return false
			}
		}
	}
	return true
}

// countBetween returns the number of set bits with from <= offset < to.
func (b *Bitmap) countBetween(from, to int64) int64 {
	if from == 0 && to == b.bitLen() {
		return b.count
	}
	count := b.sparse.count(from, to)
	i, _ := b.find(keyOf(from))
	for ; i < len(b.blocks); i++ {
		k := &b.blocks[i]
		switch base := firstBit(int(k.key)); {
		case base >= to:
			return count
		case from <= base && base+chunkBits <= to:
			count += int64(k.count)
		default:
			count += int64(k.countBetween(int(max(from-base, 0)), int(min(to-base, chunkBits))))
		}
	}
	return count
}

// first returns the first bit equal to on with from <= offset < to.
func (b *Bitmap) first(on bool, from, to int64) (offset int64, ok bool) {
	if on {
		offset = b.nextSet(from)
	} else {
		offset = b.nextClear(from, to)
	}
	if offset >= to {
		return 0, false
	}
	return offset, true
}

// nextSet returns the first set bit at or after from, or maxBits.
func (b *Bitmap) nextSet(from int64) int64 {
	first := b.sparse.next(from)
	i, _ := b.find(keyOf(from))
	for ; i < len(b.blocks) && int(b.blocks[i].key) < keyOf(first); i++ {
		k := &b.blocks[i]
		base := firstBit(int(k.key))
		if at, ok := k.bits().NextSet(uint(max(from-base, 0))); ok {
			return base + int64(at)
		}
	}
	return first
}

// nextClear returns the first clear bit at or after from, or else any offset
// that is at least to.
func (b *Bitmap) nextClear(from, to int64) int64 {
	for from < to && b.GetBit(uint32(from)) {
		key := keyOf(from)
		base := firstBit(key)
		i, dense := b.find(key)
		if !dense {
			from += b.sparse.streak(from, base+chunkBits-from)
			continue
		}
		k := &b.blocks[i]
		if k.count < chunkBits {
			if at, ok := k.bits().NextClear(uint(from - base)); ok {
				return base + int64(at)
			}
		}
		from = base + int64(k.bits().Len())
	}
	return from
}

// streak counts consecutive set bits: up to limit of them from edge on, or if
// limit is negative, up to -limit of them before edge. It bisects on counts,
// because roaring's own searches for a clear bit give wrong answers.
func (s *sparse) streak(edge, limit int64) int64 {
	step := int64(1)
	if limit < 0 {
		step, limit = -1, -limit
	}
	broken := func(n int64) bool { return s.count(min(edge, edge+step*n), max(edge, edge+step*n)) < n }
	if !broken(limit) {
		return limit
	}
	reach := int64(2) // most streaks are short
	for reach < limit && !broken(reach) {
		reach *= 8
	}
	return int64(sort.Search(int(min(reach, limit)), func(n int) bool { return broken(int64(n) + 1) }))
}
