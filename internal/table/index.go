package table

import (
	"iter"
	"math/bits"
	"slices"
)

const (
	maxGroups = 256 // a segment splits instead of growing past this
	maxDepth  = 24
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
}

// HashOf returns the hashes under which the first n of ids were inserted. It takes
// a batch so that the cache misses on their keys can overlap, and arrays so that
// the call moves nothing to the heap.
type HashOf func(ids [BatchLen]uint32, n int) [BatchLen]uint64

type segment struct {
	groups []Group // a power of two of them
	n      int32
	depth  uint8 // how many leading bits its positions share
	shift  uint8 // brings the bits that choose a home group to the bottom of a hash
}

func capacity(groups int) int { return groups * 19 / 4 }

// newIndex returns an empty index in which n ids leave some room to spare.
func newIndex(n int) Index {
	n += n / 8
	depth := uint8(bits.Len(uint(n / capacity(maxGroups))))
	directory := make([]segment, 1<<depth)
	for i := range directory {
		directory[i] = newSegment(n>>depth, depth)
	}
	return Index{directory: directory, groups: uint32(len(directory) * len(directory[0].groups))}
}

// MemoryUsage estimates the heap bytes that x holds.
func (x *Index) MemoryUsage() int { return 32 * (int(x.groups) + len(x.directory)) }

// newSegment returns a segment with room for n ids.
func newSegment(n int, depth uint8) segment {
	groups, shift := 1, 64-depth
	for capacity(groups) < n {
		groups, shift = 2*groups, shift-1
	}
	return segment{groups: make([]Group, groups), depth: depth, shift: shift}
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

func fill(run []segment, s segment) {
	for i := range run {
		run[i] = s
	}
}

// Home returns the group where a probe for hash starts. x must not be empty.
func (x *Index) Home(hash uint64) *Group {
	s := x.segment(hash)
	return &s.groups[s.home(hash)]
}

// A probe starts at a hash's home group with a step of 1. Its steps grow by one,
// which takes it to every group once.

func (s *segment) home(hash uint64) uint { return uint(hash>>(s.shift&63)) & uint(len(s.groups)-1) }

func (s *segment) next(at, step uint) (uint, uint) {
	return (at + step) & uint(len(s.groups)-1), step + 1
}

// endsAt reports whether a probe that has reached g need go no further.
func (s *segment) endsAt(g *Group, step uint) bool {
	return g.control < passedOne || step >= uint(len(s.groups))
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
		*x = newIndex(0)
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
	switch {
	case len(x.directory) > 1 && int(x.n) <= capacity(maxGroups)/4:
		x.gather(hashOf)
	case int(s.n) < len(s.groups)/2:
		x.resize(x.run(hash), hashOf)
	}
}

// gather has the few ids that are left share one segment.
func (x *Index) gather(hashOf HashOf) {
	all := newSegment(2*int(x.n), 0)
	for run := range x.segments {
		run[0].rehash(hashOf, all.insert)
	}
	x.directory, x.groups = []segment{all}, uint32(len(all.groups))
}

// grow doubles s, the segment of hash, or splits it in two.
func (x *Index) grow(s segment, hash uint64, hashOf HashOf) {
	if len(s.groups) < maxGroups || s.depth == maxDepth {
		x.resize(x.run(hash), hashOf)
		return
	}
	if len(x.directory) == 1<<s.depth {
		doubled := make([]segment, 2*len(x.directory))
		for i := range doubled {
			doubled[i] = x.directory[i/2]
		}
		x.directory = doubled
	}
	halves := [2]segment{newSegment(int(s.n), s.depth+1), newSegment(int(s.n), s.depth+1)}
	s.rehash(hashOf, func(hash uint64, id uint32) { halves[hash>>(63-s.depth)&1].insert(hash, id) })
	x.groups += uint32(2*len(halves[0].groups) - len(s.groups))
	run := x.run(hash)
	fill(run[:len(run)/2], halves[0])
	fill(run[len(run)/2:], halves[1])
}

// resize leaves a segment half full at most.
func (x *Index) resize(run []segment, hashOf HashOf) {
	old := &run[0]
	s := newSegment(2*int(old.n), old.depth)
	old.rehash(hashOf, s.insert)
	x.groups += uint32(len(s.groups) - len(old.groups))
	fill(run, s)
}

// rehash visits every id with its hash.
func (s *segment) rehash(hashOf HashOf, visit func(hash uint64, id uint32)) {
	var ids [BatchLen]uint32
	for groups := s.groups; len(groups) > 0 && s.n > 0; {
		n := 0
		for ; len(groups) > 0 && n+groupSlots <= BatchLen; groups = groups[1:] {
			for m := used(groups[0].control); m != 0; m = m.rest() {
				ids[n] = groups[0].ids[m.first()]
				n++
			}
		}
		hashes := hashOf(ids, n)
		for i, id := range ids[:n] {
			visit(hashes[i], id)
		}
	}
}

// Clone returns a copy that shares nothing with x.
func (x *Index) Clone() Index {
	clone := Index{directory: slices.Clone(x.directory), n: x.n, groups: x.groups}
	for run := range clone.segments {
		s := run[0]
		s.groups = slices.Clone(s.groups)
		fill(run, s)
	}
	return clone
}
