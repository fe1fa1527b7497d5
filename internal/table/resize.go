package table

import "math/bits"

// grow enlarges s, the segment of hash, or splits it in two.
func (x *Index) grow(s segment, hash uint64, hashOf HashOf) {
	load := x.policy().grown
	if s.n <= splitAt || s.depth == maxDepth {
		x.rebuild(x.run(hash), newSegment(int(s.n), load, s.depth), hashOf)
		return
	}
	if len(x.directory) == 1<<s.depth {
		x.resizeDirectory(2 * len(x.directory))
	}
	// The hashes are gathered first, so that each half can be given its own size.
	type hashed struct {
		hash uint64
		id   uint32
	}
	all, side := make([]hashed, 0, 2*splitAt), 63-s.depth
	var counts [2]int
	s.rehash(hashOf, func(hash uint64, id uint32) {
		all = append(all, hashed{hash, id})
		counts[hash>>side&1]++
	})
	halves := [2]segment{newSegment(counts[0], load, s.depth+1), newSegment(counts[1], load, s.depth+1)}
	for _, h := range all {
		halves[h.hash>>side&1].insert(h.hash, h.id)
	}
	x.groups += uint32(len(halves[0].groups) + len(halves[1].groups) - len(s.groups))
	run := x.run(hash)
	x.fill(run[:len(run)/2], halves[0])
	x.fill(run[len(run)/2:], halves[1])
	if len(run) == 2 {
		x.deepest += 2
	}
}

// shrink rebuilds the segment of hash, along with as many of its neighbours as have few ids.
func (x *Index) shrink(hash uint64, hashOf HashOf) {
	s, slot := x.counted(hash), x.slot(hash)
	n, depth := int(s.n), s.depth
	for ; depth > 0; depth-- {
		width := len(x.directory) >> depth
		buddy := &x.directory[slot&-width^width]
		lopsided := max(n, int(buddy.n)) > 2*min(n, int(buddy.n))+few
		if buddy.depth != depth || n+int(buddy.n) > mergeAt || lopsided || buddy.bunched() {
			break
		}
		if n += int(buddy.n); width == 1 {
			x.deepest -= 2
		}
	}
	width := len(x.directory) >> depth
	if depth < s.depth || len(s.groups) > 1 {
		x.rebuild(x.directory[slot&-width:][:width], newSegment(n, x.policy().shrunk, depth), hashOf)
	}
	for x.deepest == 0 {
		x.resizeDirectory(len(x.directory) / 2)
	}
}

// bunched reports whether an eighth of s has far more than its share of the ids, as while
// a scan deletes them. In a smaller segment they would crowd into a few homes.
func (s *segment) bunched() bool {
	for part := range 8 {
		n := 0
		for _, g := range s.groups[len(s.groups)*part/8 : len(s.groups)*(part+1)/8] {
			n += bits.OnesCount64(uint64(used(g.control)))
		}
		if n > int(s.n)/6+few {
			return true
		}
	}
	return false
}

// rebuild moves the ids of the segments in slots to s, which takes their place.
func (x *Index) rebuild(slots []segment, s segment, hashOf HashOf) {
	for i := 0; i < len(slots); i += len(x.directory) >> slots[i].depth {
		slots[i].rehash(hashOf, s.insert)
		x.groups -= uint32(len(slots[i].groups))
	}
	x.groups += uint32(len(s.groups))
	x.fill(slots, s)
}

// resizeDirectory doubles or halves the directory.
func (x *Index) resizeDirectory(size int) {
	resized := make([]segment, size)
	x.deepest = 0
	for i := range resized {
		if size > len(x.directory) {
			resized[i] = x.directory[i/2]
		} else if resized[i] = x.directory[2*i]; 1<<resized[i].depth == size {
			x.deepest++
		}
	}
	x.directory = resized
	x.survey()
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
