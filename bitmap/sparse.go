package bitmap

import (
	"math/bits"
	"slices"
)

// Adding a chunk to a roaring bitmap moves all the later ones, so the keys are
// dealt out to several, partKeys to each.
const partKeys = noKey / 16

// sparse holds the chunks that are not blocks. A nil *sparse reads as empty.
type sparse struct {
	present uint32 // bit i stands for the part that starts at key i*partKeys
	parts   []part // in order; none is empty between calls
}

func partOf(key int) int { return key / partKeys }

// below returns how many parts have a number below i.
func (s *sparse) below(i int) int { return bits.OnesCount32(s.present & (1<<uint(i) - 1)) }

// part returns the part with a number, or nil.
func (s *sparse) part(i int) *part {
	if s == nil || s.present>>uint(i)&1 == 0 {
		return nil
	}
	return &s.parts[s.below(i)]
}

// numbers returns a bit for each part.
func (s *sparse) numbers() uint32 {
	if s == nil {
		return 0
	}
	return s.present
}

// with returns s, which it may change, with p as part i, unless p is empty.
func (s *sparse) with(i int, p part) *sparse {
	if p.chunks == 0 {
		return s
	}
	if s == nil {
		s = new(sparse)
	}
	s.present, s.parts = s.present|1<<i, slices.Insert(s.parts, s.below(i), p)
	return s
}

// editSparse calls edit on the part that has or would have a chunk, and lets go
// of what is then unused. It leaves b.count to the caller.
func (b *Bitmap) editSparse(key int, edit func(*part)) {
	s, i := b.sparse, partOf(key)
	p := s.part(i)
	if p == nil {
		p = newPart()
		edit(p)
		b.sparse = s.with(i, *p)
		return
	}
	switch edit(p); {
	case p.chunks == 0 && len(s.parts) == 1:
		b.sparse = nil
	case p.chunks == 0:
		at := s.below(i)
		s.present, s.parts = s.present&^(1<<i), slices.Concat(s.parts[:at], s.parts[at+1:])
	case p.chunks < p.slots/4:
		*p = p.clone()
	}
}

// dropSparse removes a sparse chunk, if there is one, and returns its number of
// set bits. It leaves b.count to the caller.
func (b *Bitmap) dropSparse(key int) (count int) {
	if count = b.sparse.chunkCount(key); count > 0 {
		b.editSparse(key, func(p *part) { p.drop(key, count) })
	}
	return count
}

func (s *sparse) clone() *sparse {
	if s == nil {
		return nil
	}
	c := &sparse{s.present, make([]part, len(s.parts))}
	for i := range s.parts {
		c.parts[i] = s.parts[i].clone()
	}
	return c
}

func (s *sparse) memoryUsage() int {
	if s == nil {
		return 0
	}
	const sparseBytes, partBytes = 32, 48
	n := sparseBytes + partBytes*cap(s.parts)
	for i := range s.parts {
		n += s.parts[i].memoryUsage()
	}
	return n
}

func (s *sparse) contains(offset uint32) bool {
	p := s.part(partOf(keyOf(int64(offset))))
	return p != nil && p.set.Contains(offset)
}

// count returns the number of set bits with from <= offset < to.
func (s *sparse) count(from, to int64) (count int64) {
	if s == nil || from >= to {
		return 0
	}
	for _, p := range s.parts[s.below(partOf(keyOf(from))):s.below(partOf(keyOf(to-1))+1)] {
		count += int64(p.set.CardinalityInRange(uint64(from), uint64(to)))
	}
	return count
}

func (s *sparse) chunkCount(key int) int { return int(s.count(firstBit(key), firstBit(key+1))) }

// next returns the first set bit at or after from, or maxBits.
func (s *sparse) next(from int64) int64 {
	if s == nil {
		return maxBits
	}
	for _, p := range s.parts[s.below(partOf(keyOf(from))):] {
		if at := p.set.NextValue(uint32(from)); at >= 0 {
			return at
		}
	}
	return maxBits
}

// nextKey returns the key of the first chunk at or after key, or noKey.
func (s *sparse) nextKey(key int) int { return keyOf(s.next(firstBit(key))) }

// previous returns the last set bit at or before from, or -1.
func (s *sparse) previous(from int64) int64 {
	if s == nil {
		return -1
	}
	for _, p := range slices.Backward(s.parts[:s.below(partOf(keyOf(from))+1)]) {
		if at := p.set.PreviousValue(uint32(from)); at >= 0 {
			return at
		}
	}
	return -1
}

// editable reports whether a chunk with count set bits may be edited in place.
// One that may be held as runs may not, since its size could not be followed.
func (s *sparse) editable(key, count int) bool {
	return count <= fewValues || !s.part(partOf(key)).mayBeRuns(key)
}

// orInto sets the bits of a chunk in words, which must reach the last of them.
func (s *sparse) orInto(words []uint64, key int) {
	if count := s.chunkCount(key); count > 0 {
		s.part(partOf(key)).orInto(words, key, count)
	}
}
