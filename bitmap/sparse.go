package bitmap

import (
	"bytes"
	"math/bits"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/cinnabar/cinnabar/bitmap/internal/portable"
)

// sparse holds the chunks that are not blocks. A nil *sparse reads as empty.
//
// Roaring neither reports the memory that it holds nor gives any back, so
// sparse follows the capacity of each array that it edits, and rebuilds those
// that are mostly unused.
type sparse struct {
	set *roaring.Bitmap
	// room is the capacity of each edited chunk that has outgrown fewValues.
	// Any other chunk has no capacity to spare.
	room      map[uint16]uint16
	dataBytes int32 // the capacity of all the chunks' values
	chunks    int32
	peak      int32 // the most chunks that set's directory has held
	runs      bool  // some chunks may be held as runs
}

// fewValues is how many values a chunk holds before its capacity is followed.
const fewValues = 4

func newSparse() *sparse { return &sparse{set: roaring.New()} }

// adopt makes s hold set, which has no capacity to spare, and returns the
// number of set bits.
func (s *sparse) adopt(set *roaring.Bitmap) int64 {
	stats := set.Stats()
	data := stats.ArrayContainerBytes + stats.BitmapContainerBytes + stats.RunContainerBytes
	*s = sparse{
		set:       set,
		dataBytes: int32(data),
		chunks:    int32(stats.Containers),
		peak:      int32(stats.Containers),
		runs:      stats.RunContainers > 0,
	}
	return int64(stats.Cardinality)
}

// sparseOf returns a copy of chunks, which must be valid, or nil if there are none.
func sparseOf(chunks []chunk) *sparse {
	if len(chunks) == 0 {
		return nil
	}
	s, set := new(sparse), roaring.New()
	must(set.UnmarshalBinary(portable.Encode(chunks)))
	s.adopt(set)
	return s
}

// must is for errors that only a broken invariant can cause.
func must(err error) {
	if err != nil {
		panic("bitmap: " + err.Error())
	}
}

func (s *sparse) clone() *sparse {
	if s == nil {
		return nil
	}
	c := new(sparse)
	c.adopt(s.set.Clone())
	return c
}

// trimmed returns nil if s is empty, and otherwise s, without a directory that
// is mostly unused.
func (s *sparse) trimmed() *sparse {
	switch {
	case s == nil || s.chunks == 0:
		return nil
	case s.chunks < s.peak/4:
		return s.clone()
	}
	return s
}

func (s *sparse) memoryUsage() int {
	if s == nil {
		return 0
	}
	const (
		fixedBytes = 32 + 80 // s and set
		headBytes  = 26      // a chunk's slice header, and the rounding of its data
		slotBytes  = 20      // its 19 bytes in a directory that grows by append
		mapBytes   = 96
		entryBytes = 9
	)
	n := fixedBytes + headBytes*int(s.chunks) + slotBytes*int(s.peak) + int(s.dataBytes)
	if s.room != nil {
		n += mapBytes + entryBytes*len(s.room)
	}
	return n
}

func (s *sparse) contains(offset uint32) bool { return s != nil && s.set.Contains(offset) }

// count returns the number of set bits with from <= offset < to.
func (s *sparse) count(from, to int64) int64 {
	if s == nil {
		return 0
	}
	return int64(s.set.CardinalityInRange(uint64(from), uint64(to)))
}

func (s *sparse) chunkCount(key int) int { return int(s.count(firstBit(key), firstBit(key+1))) }

// next returns the first set bit at or after from, or maxBits.
func (s *sparse) next(from int64) int64 {
	if s != nil && from < maxBits {
		if at := s.set.NextValue(uint32(from)); at >= 0 {
			return at
		}
	}
	return maxBits
}

// previous returns the last set bit at or before from, or -1.
func (s *sparse) previous(from int64) int64 {
	if s == nil {
		return -1
	}
	return s.set.PreviousValue(uint32(from))
}

// all returns a copy of every chunk.
func (s *sparse) all() []chunk {
	if s == nil {
		return nil
	}
	return chunksOf(s.set)
}

// window returns a copy of the chunks with from <= key < to.
func (s *sparse) window(from, to int) []chunk {
	if from = keyOf(s.next(firstBit(from))); from >= to {
		return nil
	}
	to = keyOf(s.previous(firstBit(to)-1)) + 1
	mask := roaring.New()
	mask.AddRange(uint64(firstBit(from)), uint64(firstBit(to)))
	return chunksOf(roaring.And(s.set, mask))
}

func chunksOf(set *roaring.Bitmap) []chunk {
	buf := bytes.NewBuffer(make([]byte, 0, set.GetSerializedSizeInBytes()))
	_, err := set.WriteTo(buf)
	must(err)
	chunks, err := portable.Split(buf.Bytes())
	must(err)
	return chunks
}

// editable reports whether a chunk with count set bits may be edited in place.
// One that may be held as runs may not, since its size could not be followed.
func (s *sparse) editable(key, count int) bool {
	return count <= fewValues || !s.runs || s.room[uint16(key)] > 0
}

// flip changes a bit to on, in a chunk that has count set bits.
func (s *sparse) flip(offset uint32, on bool, count int) {
	if key := keyOf(int64(offset)); on {
		s.set.Add(offset)
		s.resized(key, count, count+1)
	} else {
		s.set.Remove(offset)
		s.resized(key, count, count-1)
	}
}

// add sets the bits of words, which start at offset first, in a chunk that has
// count set bits and none of those.
func (s *sparse) add(first int64, words []uint64, count int) {
	var buf [128]uint32
	batch, after := buf[:0], count
	for i, w := range words {
		for ; w != 0; w &= w - 1 {
			batch = append(batch, uint32(first)+uint32(64*i+bits.TrailingZeros64(w)))
		}
		if len(batch) > len(buf)-64 || i == len(words)-1 {
			s.set.AddMany(batch)
			batch, after = batch[:0], after+len(batch)
		}
	}
	s.resized(keyOf(first), count, after)
}

// remove clears the bits with from <= offset < to, in a chunk that has count
// set bits, and returns how many were set.
func (s *sparse) remove(from, to int64, count int) int {
	removed := int(s.count(from, to))
	if removed > 0 {
		s.set.RemoveRange(uint64(from), uint64(to))
		s.resized(keyOf(from), count, count-removed)
	}
	return removed
}

// cut removes and returns the chunks with from <= key < to.
func (s *sparse) cut(from, to int) []chunk {
	chunks := s.window(from, to)
	if len(chunks) > 0 {
		s.set.RemoveRange(uint64(firstBit(from)), uint64(firstBit(to)))
	}
	for _, c := range chunks {
		s.forget(c.Key, max(len(c.Data), 2*int(s.room[c.Key])))
	}
	return chunks
}

// forget accounts for the removal of a chunk that held dataBytes.
func (s *sparse) forget(key uint16, dataBytes int) {
	s.dataBytes -= int32(dataBytes)
	s.chunks--
	delete(s.room, key)
}

// resized accounts for an edit that took a chunk from one count to another.
func (s *sparse) resized(key, before, after int) {
	followed := int(s.room[uint16(key)])
	old := max(followed, min(before, portable.MaxArray))
	if before == 0 && after > 0 {
		s.chunks++
		s.peak = max(s.peak, s.chunks)
	}
	room := old
	switch {
	case after == 0:
		if before > 0 {
			s.forget(uint16(key), 2*old)
		}
		return
	case after > portable.MaxArray || before > portable.MaxArray:
		room = portable.MaxArray // roaring has swapped the array for 8 KiB of words, or back
	case followed == 0 && max(before, after) <= fewValues:
		s.dataBytes += int32(2 * (after - before))
		return
	default:
		for room < after {
			room = grown(room)
		}
	}
	if room != followed {
		if s.room == nil {
			s.room = make(map[uint16]uint16)
		}
		s.room[uint16(key)] = uint16(room)
		s.dataBytes += int32(2 * (room - old))
	}
	if after < room/4 && room > 4*fewValues {
		s.rebuild(key)
	}
}

// grown returns the capacity to which append takes a full array.
func grown(room int) int {
	if room < 256 {
		return max(2*room, fewValues)
	}
	return cap(append(make([]uint16, room), 0))
}

// rebuild replaces a chunk with a copy that has less capacity to spare.
func (s *sparse) rebuild(key int) {
	var words [chunkWords]uint64
	s.cut(key, key+1)[0].OrInto(words[:])
	s.add(firstBit(key), words[:], 0)
}
