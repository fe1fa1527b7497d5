package bitmap

import (
	"math/bits"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/cinnabar/cinnabar/bitmap/internal/portable"
	"github.com/cinnabar/cinnabar/bitmap/internal/wide"
)

// A part is a roaring bitmap and a record of its size.
//
// Roaring's own measures walk every chunk and leave out spare capacity, which
// can be half of the memory, and it gives none back. So a part follows the
// capacity of each array that it edits, and rebuilds those that are mostly unused.
type part struct {
	set *roaring.Bitmap
	// room is the capacity of each edited chunk that has outgrown fewValues.
	// Any other chunk has no capacity to spare.
	room      map[uint16]uint16
	count     int32 // of set bits
	dataBytes int32 // the capacity of all the chunks' values
	chunks    int32
	slots     int32  // about the capacity of set's directory
	low, high uint32 // no set bit is outside these
	runs      bool   // some chunks may be held as runs
}

// fewValues is how many values a chunk holds before its capacity is followed.
const fewValues = 4

// fewReads is the most set bits that are quicker to look up one by one than to
// copy out of roaring.
const fewReads = 32

func newPart() *part { return &part{set: roaring.New(), low: maxBits - 1} }

// adopt returns a part that holds set, which has no capacity to spare.
func adopt(set *roaring.Bitmap) part {
	if set.IsEmpty() {
		return part{}
	}
	stats := set.Stats()
	return part{
		low:       set.Minimum(),
		high:      set.Maximum(),
		set:       set,
		count:     int32(stats.Cardinality),
		dataBytes: int32(stats.ArrayContainerBytes + stats.BitmapContainerBytes + stats.RunContainerBytes),
		chunks:    int32(stats.Containers),
		slots:     int32(stats.Containers),
		runs:      stats.RunContainers > 0,
	}
}

func (p *part) clone() part { return adopt(p.set.Clone()) }

func (p *part) memoryUsage() int {
	const (
		setBytes   = 80
		headBytes  = 26 // a chunk's slice header, and the rounding of its data
		slotBytes  = 19
		mapBytes   = 96
		entryBytes = 9
	)
	n := setBytes + headBytes*int(p.chunks) + slotBytes*int(p.slots) + int(p.dataBytes)
	if p.room != nil {
		n += mapBytes + entryBytes*len(p.room)
	}
	return n
}

func (p *part) mayBeRuns(key int) bool { return p.runs && p.room[uint16(key)] == 0 }

// misses reports whether p and q have no bit in common, if that is quick to tell.
// Small parts seldom meet, and finding that out allocates nothing.
func (p *part) misses(q *part) bool {
	return p.high < q.low || q.high < p.low || min(p.count, q.count) <= 2*fewReads && !p.set.Intersects(q.set)
}

// chunk returns a copy of one chunk.
func (p *part) chunk(key int) *roaring.Bitmap {
	mask := roaring.New()
	mask.AddRange(uint64(firstBit(key)), uint64(firstBit(key+1)))
	return roaring.And(mask, p.set)
}

// orInto sets in words the bits of a chunk that has count of them.
func (p *part) orInto(words []uint64, key, count int) {
	if count > fewReads {
		var own [chunkWords]uint64
		roaring.AddOffset64(p.chunk(key), -firstBit(key)).WriteDenseTo(own[:])
		wide.Or.Apply(words, words, own[:])
		return
	}
	for at := firstBit(key) - 1; count > 0; count-- {
		at = p.set.NextValue(uint32(at + 1))
		words[at%chunkBits/64] |= 1 << (at % 64)
	}
}

// flip changes a bit to on, in a chunk that has count set bits.
func (p *part) flip(offset uint32, on bool, count int) {
	if key := keyOf(int64(offset)); on {
		p.set.Add(offset)
		p.low, p.high = min(p.low, offset), max(p.high, offset)
		p.resized(key, count, count+1)
	} else {
		p.set.Remove(offset)
		p.resized(key, count, count-1)
	}
}

// add sets the bits at ascending offsets, in one chunk that has count set bits
// and none of those.
func (p *part) add(offsets []uint32, count int) {
	p.set.AddMany(offsets)
	p.low, p.high = min(p.low, offsets[0]), max(p.high, offsets[len(offsets)-1])
	p.resized(keyOf(int64(offsets[0])), count, count+len(offsets))
}

// appendOffsets appends the offsets of the set bits of words, which start at first.
func appendOffsets(offsets []uint32, first int64, words []uint64) []uint32 {
	for i, w := range words {
		for ; w != 0; w &= w - 1 {
			offsets = append(offsets, uint32(first)+uint32(64*i+bits.TrailingZeros64(w)))
		}
	}
	return offsets
}

// remove clears the bits with from <= offset < to, of which so many are set, in
// a chunk that has count set bits.
func (p *part) remove(from, to int64, count, removed int) {
	p.set.RemoveRange(uint64(from), uint64(to))
	p.resized(keyOf(from), count, count-removed)
}

// drop removes a chunk that has count set bits.
func (p *part) drop(key, count int) {
	dataBytes := 2 * max(min(count, portable.MaxArray), int(p.room[uint16(key)]))
	if p.mayBeRuns(key) {
		dataBytes = int(adopt(p.chunk(key)).dataBytes)
	}
	p.set.RemoveRange(uint64(firstBit(key)), uint64(firstBit(key+1)))
	p.count -= int32(count)
	p.forget(key, dataBytes)
}

// forget accounts for the removal of a chunk that held dataBytes.
func (p *part) forget(key, dataBytes int) {
	p.dataBytes -= int32(dataBytes)
	p.chunks--
	delete(p.room, uint16(key))
}

// resized accounts for an edit that took a chunk from one count to another.
func (p *part) resized(key, before, after int) {
	p.count += int32(after - before)
	followed := int(p.room[uint16(key)])
	old := max(followed, min(before, portable.MaxArray))
	if before == 0 {
		if p.chunks++; p.chunks > p.slots {
			p.slots = slotsFor(p.chunks)
		}
	}
	room := old
	switch {
	case after == 0:
		p.forget(key, 2*old)
		return
	case after > portable.MaxArray || before > portable.MaxArray:
		room = portable.MaxArray // roaring has swapped the array for 8 KiB of words, or back
	case followed == 0 && max(before, after) <= fewValues:
		p.dataBytes += int32(2 * (after - before))
		return
	default:
		for room < after {
			room = grown(room)
		}
	}
	if room != followed {
		if p.room == nil {
			p.room = make(map[uint16]uint16)
		}
		p.room[uint16(key)] = uint16(room)
		p.dataBytes += int32(2 * (room - old))
	}
	if after < room/4 && room > 4*fewValues {
		offsets := p.chunk(key).ToArray()
		p.drop(key, after)
		p.add(offsets, 0)
	}
}

// grown returns the capacity to which append takes a full array.
func grown(room int) int {
	if room < 256 {
		return max(2*room, fewValues)
	}
	return cap(append(make([]uint16, room), 0))
}

// slotsFor estimates the capacity of a directory that append has grown to hold
// so many chunks.
func slotsFor(chunks int32) int32 { return min(1<<bits.Len32(uint32(chunks-1)), chunks+chunks/8+128) }
