package table

import (
	"iter"
	"math/bits"
	"slices"
)

const (
	splitAt  = 4000 // a full segment with more ids than this splits instead of growing
	mergeAt  = splitAt / 2
	maxDepth = 24
	few      = 32 // ids that cost little even if they all have one home
)

// Loads are ids for each 8 groups, which take 256 bytes.
const fullLoad = 38

// A policy says how full a segment is after it grows, when it shrinks, and after that.
type policy struct{ grown, sparse, shrunk uint8 }

var (
	// tight keeps an index between 7 and 14 bytes an id, after any history.
	tight = policy{grown: 25, sparse: 18, shrunk: 32}
	// roomy hashes each id again about half as often while it grows, and a tenth as often while it shrinks.
	roomy = policy{grown: 19, sparse: 4, shrunk: 19}
)

// Index maps hashes to ids. It holds no keys: callers compare those, and say
// through a HashOf how to hash the keys behind ids. The zero value is empty.
//
// It is an extendible hash table. The top 32 bits of a hash are its position;
// their leading bits choose a segment, and the next ones the home group within
// it. A write rebuilds at most one segment's worth of ids, and since positions
// keep their order at every size, a position serves as a scan's cursor.
type Index struct {
	// A segment of depth d fills an aligned run of len(directory)>>d slots. Each
	// has a copy, which saves a look-up a cache miss, but only the first has n.
	directory []segment
	n         uint32
	groups    uint32 // in all the segments
	deepest   uint32 // segments that have one slot
	roomy     bool
	widest    uint64  // no fewer groups than any segment would have at depth 0
	only      []Group // of the segment, if there is just one, which saves another miss
}

// survey follows a change of the directory, or of its only segment.
func (x *Index) survey() {
	if x.widest, x.only = 0, nil; len(x.directory) == 1 {
		x.only = x.directory[0].groups
	}
	for run := range x.segments {
		x.widest = max(x.widest, uint64(len(run[0].groups))<<run[0].depth)
	}
}

// Len returns the number of ids.
func (x *Index) Len() int { return int(x.n) }

func (x *Index) policy() *policy {
	if x.roomy {
		return &roomy
	}
	return &tight
}

// HashOf returns the hashes under which the first n of ids were inserted. It takes
// a batch so that the cache misses on their keys can overlap, and arrays so that
// the call moves nothing to the heap.
type HashOf func(ids [BatchLen]uint32, n int) [BatchLen]uint64

type segment struct {
	groups []Group
	n      int32
	depth  uint8 // how many leading bits its positions share
}

func capacity(groups int) int { return groups * fullLoad / 8 }

// Reserve makes x an empty index in which n ids leave some room to spare.
func (x *Index) Reserve(n int) {
	depth := uint8(bits.Len(uint(n / splitAt)))
	x.directory = make([]segment, 1<<depth)
	for i := range x.directory {
		x.directory[i] = newSegment(n>>depth, tight.shrunk, depth)
	}
	x.n, x.groups, x.deepest = 0, uint32(len(x.directory[0].groups))<<depth, 1<<depth
	x.survey()
}

// MemoryUsage estimates the heap bytes that x holds.
func (x *Index) MemoryUsage() int { return 32 * (int(x.groups) + len(x.directory)) }

// newSegment returns a segment that n ids fill to a load, or as much less as the allocator rounds up.
func newSegment(n int, load, depth uint8) segment {
	groups := slices.Grow([]Group(nil), max(8*n-1, 0)/int(load)+1)
	return segment{groups: groups[:cap(groups)], depth: depth}
}

func (x *Index) slot(hash uint64) int { return int(hash >> 32 * uint64(len(x.directory)) >> 32) }

func (x *Index) segment(hash uint64) *segment { return &x.directory[x.slot(hash)] }

// run returns the slots of the segment of hash.
func (x *Index) run(hash uint64) []segment {
	slot := x.slot(hash)
	n := len(x.directory) >> (x.directory[slot].depth & 63)
	return x.directory[slot&-n:][:n]
}

// counted returns the copy of the segment of hash that has its count.
func (x *Index) counted(hash uint64) *segment {
	slot := x.slot(hash)
	return &x.directory[slot&-(len(x.directory)>>(x.directory[slot].depth&63))]
}

// segments yields each segment once, as its run of slots.
func (x *Index) segments(yield func(run []segment) bool) {
	for rest := x.directory; len(rest) > 0; {
		n := len(x.directory) >> rest[0].depth
		if !yield(rest[:n]) {
			return
		}
		rest = rest[n:]
	}
}

// fill gives s a run of slots.
func (x *Index) fill(run []segment, s segment) {
	for i := range run {
		run[i] = s
	}
	if x.widest = max(x.widest, uint64(len(s.groups))<<s.depth); len(x.directory) == 1 {
		x.survey()
	}
}

// Home returns the group where a probe for hash starts. x must not be empty.
func (x *Index) Home(hash uint64) *Group {
	groups, position := x.only, hash>>32
	if groups == nil {
		s := &x.directory[position*uint64(len(x.directory))>>32]
		groups, position = s.groups, uint64(uint32(position)<<(s.depth&31))
	}
	return &groups[position*uint64(len(groups))>>32]
}

// A probe starts at a hash's home group, as step 1, and goes round the segment.

func (s *segment) home(hash uint64) uint {
	return uint(uint64(uint32(hash>>32)<<(s.depth&31)) * uint64(len(s.groups)) >> 32)
}

func (s *segment) next(at, step uint) (uint, uint) {
	if at++; at == uint(len(s.groups)) {
		at = 0
	}
	return at, step + 1
}

// endsAt reports whether a probe that has reached g need go no further.
func (s *segment) endsAt(g *Group, step uint) bool {
	return g.IsLast() || step >= uint(len(s.groups))
}

// Candidates yields the ids that may have been inserted under hash.
func (x *Index) Candidates(hash uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		if len(x.directory) == 0 {
			return
		}
		s := x.segment(hash)
		for at, step := s.home(hash), uint(1); ; at, step = s.next(at, step) {
			g := &s.groups[at]
			for m := matching(g.control, hash); m != 0; m = m.rest() {
				if !yield(int(g.ids[m.first()])) {
					return
				}
			}
			if s.endsAt(g, step) {
				return
			}
		}
	}
}

// Insert adds id, which is not yet in the index.
func (x *Index) Insert(hash uint64, id int, hashOf HashOf) {
	if len(x.directory) == 0 {
		x.Reserve(0)
	}
	s := x.counted(hash)
	for int(s.n) >= capacity(len(s.groups)) {
		x.grow(*s, hash, hashOf)
		s = x.counted(hash)
	}
	s.insert(hash, uint32(id))
	x.n++
}

func (s *segment) insert(hash uint64, id uint32) {
	s.n++
	for at, step := s.home(hash), uint(1); ; at, step = s.next(at, step) {
		g := &s.groups[at]
		if m := free(g.control); m != 0 {
			g.ids[m.first()] = id
			g.control |= tag(hash) << (8 * m.first() & 63)
			return
		}
		if g.control < passedMax {
			g.control += passedOne
		}
	}
}

const lostID = "table: lost an id; was the collection written concurrently?"

// Renumber changes the id from, inserted under hash, to another.
func (x *Index) Renumber(hash uint64, from, to int) {
	s := x.segment(hash)
	for at, step := s.home(hash), uint(1); step <= uint(len(s.groups)); at, step = s.next(at, step) {
		g := &s.groups[at]
		if m := g.holding(hash, from); m != 0 {
			g.ids[m.first()] = uint32(to)
			return
		}
	}
	panic(lostID)
}

// Remove takes out id, which was inserted under hash.
func (x *Index) Remove(hash uint64, id int, hashOf HashOf) {
	s := x.counted(hash)
	for at, step := s.home(hash), uint(1); ; at, step = s.next(at, step) {
		g := &s.groups[at]
		if m := g.holding(hash, id); m != 0 {
			g.control &^= 0xff << (8 * m.first() & 63)
			break
		}
		if s.endsAt(g, step) {
			panic(lostID)
		}
		if g.control < passedMax {
			g.control -= passedOne
		}
	}
	s.n--
	x.n--
	if 8*(int(s.n)+2) < len(s.groups)*int(x.policy().sparse) && (s.n <= few || s.n%16 == 0 && !s.bunched()) || s.n == 0 {
		x.shrink(hash, hashOf)
	}
}

// Clone returns a copy that shares nothing with x.
func (x *Index) Clone() Index {
	clone := *x
	clone.directory = slices.Clone(x.directory)
	for run := range clone.segments {
		s := run[0]
		s.groups = slices.Clone(s.groups)
		clone.fill(run, s)
	}
	return clone
}
