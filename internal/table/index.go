package table

import (
	"iter"
	"slices"
)

const (
	maxGroups = 256 // a segment splits instead of growing past this
	maxDepth  = 24
)

// Index maps hashes to ids. It holds no keys: callers compare those, and say
// through a HashOf how to hash the key behind an id. The zero value is empty.
//
// It is an extendible hash table. The top 32 bits of a hash are its position;
// their leading bits choose a segment, and the next ones the home group within
// it. A write rebuilds at most one segment's worth of ids, and since positions
// keep their order at every size, a position serves as a scan's cursor.
type Index struct {
	// A segment of depth d fills an aligned run of len(directory)>>d slots.
	directory []*segment
	n         int
}

// HashOf returns the hash under which an id was inserted.
type HashOf func(id int) uint64

type segment struct {
	groups []group // a power of two of them
	n      int32
	depth  uint8 // how many leading bits its positions share
}

func capacity(groups int) int { return groups * 11 / 2 }

// newSegment returns a segment with room for n ids.
func newSegment(n int, depth uint8) *segment {
	groups := 1
	for capacity(groups) < n {
		groups *= 2
	}
	return &segment{groups: make([]group, groups), depth: depth}
}

func (x *Index) slot(hash uint64) int { return int(hash >> 32 * uint64(len(x.directory)) >> 32) }

func (s *segment) home(hash uint64) uint {
	return uint(uint64(uint32(hash>>32)<<(s.depth&31)) * uint64(len(s.groups)) >> 32)
}

// Candidates yields the ids that may have been inserted under hash.
func (x *Index) Candidates(hash uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		if len(x.directory) == 0 {
			return
		}
		s := x.directory[x.slot(hash)]
		mask := uint(len(s.groups) - 1)
		for at, step := s.home(hash), uint(1); ; at, step = (at+step)&mask, step+1 {
			g := &s.groups[at]
			control := g.load()
			for m := matching(control, hash); m != 0; m = m.rest() {
				if !yield(int(g.ids[m.first()])) {
					return
				}
			}
			if control < passedOne || step > mask {
				return
			}
		}
	}
}

// Insert adds id, which is not yet in the index.
func (x *Index) Insert(hash uint64, id int, hashOf HashOf) {
	if len(x.directory) == 0 {
		x.directory = []*segment{newSegment(0, 0)}
	}
	s := x.directory[x.slot(hash)]
	for int(s.n) >= capacity(len(s.groups)) {
		x.grow(s, hash, hashOf)
		s = x.directory[x.slot(hash)]
	}
	s.insert(hash, uint32(id))
	x.n++
}

func (s *segment) insert(hash uint64, id uint32) {
	s.n++
	mask := uint(len(s.groups) - 1)
	for at, step := s.home(hash), uint(1); ; at, step = (at+step)&mask, step+1 {
		g := &s.groups[at]
		control := g.load()
		if m := free(control); m != 0 {
			g.ids[m.first()] = id
			g.store(control | tag(hash)<<(8*m.first()&63))
			return
		}
		if control < passedMax {
			g.store(control + passedOne)
		}
	}
}

// locate finds id's slot, subtracting uncount from each group that it passed.
func (s *segment) locate(hash uint64, id uint32, uncount uint64) (*group, uint) {
	mask := uint(len(s.groups) - 1)
	for at, step := s.home(hash), uint(1); step <= mask+1; at, step = (at+step)&mask, step+1 {
		g := &s.groups[at]
		control := g.load()
		for m := matching(control, hash); m != 0; m = m.rest() {
			if g.ids[m.first()] == id {
				return g, m.first()
			}
		}
		if control < passedMax {
			g.store(control - uncount)
		}
	}
	panic("table: lost an id; was the collection written concurrently?")
}

// Renumber changes the id from, inserted under hash, to another.
func (x *Index) Renumber(hash uint64, from, to int) {
	g, slot := x.directory[x.slot(hash)].locate(hash, uint32(from), 0)
	g.ids[slot] = uint32(to)
}

// Remove takes out id, which was inserted under hash.
func (x *Index) Remove(hash uint64, id int, hashOf HashOf) {
	s := x.directory[x.slot(hash)]
	g, slot := s.locate(hash, uint32(id), passedOne)
	g.store(g.load() &^ (0xff << (8 * slot & 63)))
	s.n--
	x.n--
	switch {
	case len(x.directory) > 1 && x.n <= capacity(maxGroups)/4:
		x.collapse(hashOf)
	case int(s.n) < len(s.groups)/2:
		*s = *rebuilt(2*int(s.n), s.depth, hashOf, s)
	}
}

// grow doubles s, the segment of hash, or splits it in two.
func (x *Index) grow(s *segment, hash uint64, hashOf HashOf) {
	if len(s.groups) < maxGroups || s.depth == maxDepth {
		*s = *rebuilt(2*int(s.n), s.depth, hashOf, s)
		return
	}
	if len(x.directory) == 1<<s.depth {
		doubled := make([]*segment, 2*len(x.directory))
		for i := range doubled {
			doubled[i] = x.directory[i/2]
		}
		x.directory = doubled
	}
	halves := [2]*segment{newSegment(int(s.n), s.depth+1), newSegment(int(s.n), s.depth+1)}
	s.rehash(hashOf, func(hash uint64, id uint32) { halves[hash>>(63-s.depth)&1].insert(hash, id) })
	run := len(x.directory) >> s.depth
	start := x.slot(hash) &^ (run - 1)
	for i := range run {
		x.directory[start+i] = halves[2*i/run]
	}
}

// collapse gathers the few ids that are left into one segment.
func (x *Index) collapse(hashOf HashOf) {
	x.directory = []*segment{rebuilt(2*x.n, 0, hashOf, slices.Compact(x.directory)...)}
}

func rebuilt(room int, depth uint8, hashOf HashOf, from ...*segment) *segment {
	s := newSegment(room, depth)
	for _, old := range from {
		old.rehash(hashOf, s.insert)
	}
	return s
}

// rehash visits every id with its hash. It hashes a batch before it visits any,
// so that the cache misses on the keys overlap.
func (s *segment) rehash(hashOf HashOf, visit func(hash uint64, id uint32)) {
	const batch = 16
	var ids [batch * groupSlots]uint32
	var hashes [batch * groupSlots]uint64
	for groups := range slices.Chunk(s.groups, batch) {
		n := 0
		for i := range groups {
			for m := used(groups[i].load()); m != 0; m = m.rest() {
				ids[n] = groups[i].ids[m.first()]
				n++
			}
		}
		for i, id := range ids[:n] {
			hashes[i] = hashOf(int(id))
		}
		for i, id := range ids[:n] {
			visit(hashes[i], id)
		}
	}
}

// Scan visits about count ids, those whose positions run from position up to
// next. It returns 0 once it has passed the last position.
func (x *Index) Scan(position uint32, count int, hashOf HashOf, visit func(id int)) (next uint32) {
	for from := uint64(position); len(x.directory) > 0; {
		s := x.directory[x.slot(from<<32)]
		groups, mask := s.groups, uint(len(s.groups)-1)
		to := from | (1<<32>>s.depth/uint64(len(groups)) - 1) // the home group's last position
		for at, step := s.home(from<<32), uint(1); ; at, step = (at+step)&mask, step+1 {
			g := groups[at]
			for m := used(g.load()); m != 0; m = m.rest() {
				id := int(g.ids[m.first()])
				if p := hashOf(id) >> 32; from <= p && p <= to {
					visit(id)
					count = max(count, 1) - 1
				}
			}
			if g.load() < passedOne || step > mask {
				break
			}
		}
		if from = to + 1; count <= 0 || from == 1<<32 {
			return uint32(from)
		}
	}
	return 0
}

// Clone returns a copy that shares nothing with x.
func (x *Index) Clone() Index {
	clone := Index{directory: slices.Clone(x.directory), n: x.n}
	for i, s := range x.directory {
		if i > 0 && s == x.directory[i-1] {
			clone.directory[i] = clone.directory[i-1]
		} else {
			clone.directory[i] = &segment{groups: slices.Clone(s.groups), n: s.n, depth: s.depth}
		}
	}
	return clone
}
