// Package arena keeps many small records in a few byte arrays, so that they cost
// no pointers, headers or rounding, and the collector has little to visit.
//
// A record's place is never given to another, so a string that points into one stays
// true after the record is freed. Freed space comes back a chunk at a time: the owner
// asks for a [Arena.Victim], and moves that chunk's live records elsewhere.
package arena

import (
	"math"
	"slices"
	"unsafe"
)

const (
	// A chunk is full at minChunk, or at up to maxChunk if its records are large.
	// They are small because a string that points into one keeps all of it alive.
	minChunk = 4 << 10
	maxChunk = 1 << offsetBits
	// A record larger than maxShared has a chunk to itself.
	maxShared = maxChunk / 8
	minGrowth = 384

	minWaste   = 640 // freed records may always take this much
	candidates = 8   // chunks compared for one victim
)

// A Chunk is records end to end, freed ones included. One that is not in use is zero.
type Chunk[M any] struct {
	Meta M // the owner's; first, because a trailing empty struct would be padded
	Data []byte
	lent uint32 // no record from this offset on is lent
	dead int    // bytes of Data that are freed
}

// snug reports whether closing c would waste little.
func (c *Chunk[M]) snug() bool {
	return 32*(cap(c.Data)-len(c.Data)+int(unsafe.Sizeof(*c))) <= len(c.Data)
}

// Arena is a row of chunks, each with an M. The zero value is empty.
type Arena[M any] struct {
	chunks     []Chunk[M] // the last is in use
	open       int32      // 1 + the number of the chunk that takes new records, or 0
	used       int32      // chunks in use
	lowestFree int32      // no chunk below it is free
	hand       int32      // where the search for a victim goes on
	live, dead int        // bytes
	capacity   int        // of all the chunks
	expected   int32      // live bytes, until they are reached
	Roomy      bool       // it may waste more, and so moves fewer records; set it while empty
}

// Len returns a bound on the numbers of the chunks.
func (a *Arena[M]) Len() int { return len(a.chunks) }

// Live returns the bytes of the records that are not freed.
func (a *Arena[M]) Live() int { return a.live }

// Chunk returns chunk i. The pointer holds until the next Alloc or Free.
func (a *Arena[M]) Chunk(i int) *Chunk[M] { return &a.chunks[i] }

// At returns the bytes from r to the end of its chunk. Writes to them count only
// until the next Alloc, which may move the chunk.
func (a *Arena[M]) At(r Ref) []byte { return a.chunks[r.Chunk()].Data[r.Offset():] }

// Clone returns a copy in which every record has the same Ref, and every Meta is zero.
func (a *Arena[M]) Clone() Arena[M] {
	clone := *a
	clone.chunks, clone.capacity = make([]Chunk[M], len(a.chunks)), 0
	for i := range a.chunks {
		if c := &a.chunks[i]; c.Data != nil {
			clone.chunks[i].Data, clone.chunks[i].dead = c.Data[:len(c.Data):len(c.Data)], c.dead
			clone.capacity += len(c.Data)
			clone.resize(i, len(c.Data))
		}
	}
	if int(a.open) > FineChunks { // which has lost its room
		clone.Trim()
		clone.open = 0
	}
	return clone
}

// MemoryUsage estimates the heap bytes that a holds. It counts about the average
// waste and not today's, so that replacing records does not make it climb, which
// would keep a full database from moving what it has. A roomy arena's varies too much for that.
func (a *Arena[M]) MemoryUsage() int {
	waste := max(a.live/12, min(a.dead, minWaste))
	if a.Roomy {
		waste = a.dead
	}
	return a.capacity - a.dead + waste + cap(a.chunks)*int(unsafe.Sizeof(Chunk[M]{}))
}

// Alloc returns room for a record of n bytes, where n is positive. Chunks start
// at multiples of 8, and so do records if all their sizes are such.
func (a *Arena[M]) Alloc(n int) (Ref, []byte) {
	i := int(a.open) - 1
	if i < 0 || n > cap(a.chunks[i].Data)-len(a.chunks[i].Data) {
		i = a.makeRoom(n)
	}
	c := &a.chunks[i]
	at := len(c.Data)
	if c.Data = c.Data[:at+span(i, n)]; i >= FineChunks {
		fill(c.Data[at+n:])
	}
	a.live += len(c.Data) - at
	return RefTo(i, at), c.Data[at : at+n]
}

// Reserve prepares an empty a for records of about n bytes in all.
func (a *Arena[M]) Reserve(n int) { a.expected = int32(min(n, math.MaxInt32)) }

// makeRoom returns a chunk with room for n bytes. The open one grows by steps,
// so that a small arena stays small.
func (a *Arena[M]) makeRoom(n int) int {
	if a.freeChunk() >= FineChunks {
		return a.openCoarse(n)
	} else if n > maxShared {
		i := a.newChunk()
		a.resize(i, n)
		return i
	}
	full := min(max(32*n, minChunk, a.live/32), maxChunk)
	if a.dead > 0 { // records are being replaced, and a large chunk would be copied for each few
		full = min(full, max(a.live/8, minChunk))
	}
	// Large records pack no tighter than a server's, so they can spare less room. A chunk
	// that they happen to fill is closed, since the allocator's next size may fit them badly.
	large := n > minGrowth/4
	if a.openIsEmpty() || a.open > 0 && (len(a.chunks[a.open-1].Data)+n > full || large && a.chunks[a.open-1].snug()) {
		a.Trim()
		a.open = 0
	}
	if a.open == 0 {
		a.open = int32(a.newChunk()) + 1
	}
	i := int(a.open) - 1
	if a.live >= int(a.expected) || a.dead > 0 {
		a.expected = 0
	}
	share := a.live / 8
	if large {
		share = min(share, max(512, a.live/48))
	}
	step := max(n, int(a.expected)-a.live, share, minGrowth+min(a.dead, minWaste)) // room for the waste too, if it has any
	a.resize(i, min(len(a.chunks[i].Data)+step, full))
	return i
}

// openCoarse is makeRoom once the fine chunks are all in use.
func (a *Arena[M]) openCoarse(n int) int {
	a.Trim()
	if a.open = 0; a.freeChunk() < FineChunks {
		return a.makeRoom(n)
	} else if a.freeChunk() == 2*FineChunks {
		panic("cinnabar: a collection has more than 64 GiB of text")
	}
	i := a.newChunk()
	a.chunks[i].Data = make([]byte, 0, max(maxChunk<<coarseBits, span(i, n)))
	a.open, a.capacity = int32(i)+1, a.capacity+cap(a.chunks[i].Data)
	return i
}

// resize moves a chunk to a new array, of which nothing is lent.
func (a *Arena[M]) resize(i, capacity int) {
	c := &a.chunks[i]
	a.capacity -= cap(c.Data)
	c.Data = append(slices.Grow([]byte(nil), max(capacity, 16)), c.Data...) // Grow rounds up to a size class
	c.lent, a.capacity = 0, a.capacity+cap(c.Data)
}

// freeChunk returns the lowest number that is not in use, so that the row can shrink from its end.
func (a *Arena[M]) freeChunk() int {
	if int(a.used) == len(a.chunks) {
		return len(a.chunks)
	}
	for a.chunks[a.lowestFree].Data != nil {
		a.lowestFree++
	}
	return int(a.lowestFree)
}

func (a *Arena[M]) newChunk() int {
	i := a.freeChunk()
	if i == cap(a.chunks) {
		a.chunks = append(make([]Chunk[M], 0, i+i/4+1), a.chunks...)
	}
	a.chunks = a.chunks[:max(i+1, len(a.chunks))]
	a.used, a.lowestFree = a.used+1, int32(i+1)
	return i
}

// Free gives up the n bytes at r, and reports whether they were the last of their
// chunk. That then goes, with its Meta. The open one may stay for a while, since
// adding and removing one record would otherwise make a chunk each time.
func (a *Arena[M]) Free(r Ref, n int) (emptied bool) {
	c, n := &a.chunks[r.Chunk()], span(r.Chunk(), n)
	c.dead, a.dead, a.live = c.dead+n, a.dead+n, a.live-n
	if emptied = c.dead == len(c.Data); emptied && r.Chunk() != int(a.open)-1 {
		a.drop(r.Chunk())
	}
	a.dropIdleChunk()
	return emptied
}

// dropIdleChunk follows any new waste. An open chunk with no live record could be no victim, since moving them would not free it.
func (a *Arena[M]) dropIdleChunk() {
	if a.openIsEmpty() && (a.Wasteful() || a.capacity > 2*a.live+minChunk/2) {
		a.drop(int(a.open) - 1)
	}
}

func (a *Arena[M]) openIsEmpty() bool {
	return a.open > 0 && a.chunks[a.open-1].dead == len(a.chunks[a.open-1].Data)
}

// Trim gives back the room that is waiting for new records. The open chunk must be a fine one, or take no more.
func (a *Arena[M]) Trim() {
	if a.openIsEmpty() {
		a.drop(int(a.open) - 1)
	} else if i := int(a.open) - 1; i >= 0 && cap(a.chunks[i].Data)-len(a.chunks[i].Data) > len(a.chunks[i].Data)/16 {
		a.resize(i, len(a.chunks[i].Data))
	}
}

func (a *Arena[M]) drop(i int) {
	a.dead, a.capacity = a.dead-a.chunks[i].dead, a.capacity-cap(a.chunks[i].Data)
	a.chunks[i] = Chunk[M]{}
	if a.open == int32(i+1) {
		a.open = 0
	}
	n := len(a.chunks)
	for n > 0 && a.chunks[n-1].Data == nil {
		n--
	}
	if a.chunks = a.chunks[:n]; n < cap(a.chunks)/2-2 {
		a.chunks = append(make([]Chunk[M], 0, n+n/4), a.chunks...)
	}
	a.used, a.lowestFree = a.used-1, min(a.lowestFree, int32(i), int32(n))
}

// Wasteful reports whether it is time to empty a [Arena.Victim].
func (a *Arena[M]) Wasteful() bool {
	return a.dead > minWaste && a.dead*a.wasteRatio() > a.live || a.gappy()
}

// wasteRatio returns how many live bytes there must be for each that is freed.
func (a *Arena[M]) wasteRatio() int {
	if a.Roomy {
		return 2
	}
	return 5
}

func (a *Arena[M]) gappy() bool { return len(a.chunks) > 2*int(a.used)+8 }

// Victim returns a chunk of a Wasteful arena. Its owner must Alloc a new place
// for each live record in it, and Free the old one.
func (a *Arena[M]) Victim() int {
	best := len(a.chunks) - 1
	if !a.gappy() {
		best = a.mostWasteful()
	}
	if a.open == int32(best+1) {
		a.open = 0
	}
	return best
}

// mostWasteful looks on until it has a chunk that is at least as wasteful as the
// arena may be, of which there must be one.
func (a *Arena[M]) mostWasteful() (best int) {
	dead, size := int64(0), int64(1)
	for seen := 0; seen < min(candidates, len(a.chunks)) || dead*int64(a.wasteRatio()+1) < size; seen++ {
		if a.hand++; int(a.hand) >= len(a.chunks) {
			a.hand = 0
		}
		if c := &a.chunks[a.hand]; int64(c.dead)*size > dead*int64(len(c.Data)) {
			best, dead, size = int(a.hand), int64(c.dead), int64(len(c.Data))
		}
	}
	return best
}
