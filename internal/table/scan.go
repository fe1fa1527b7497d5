package table

import "slices"

// A sighting is an id met while probing for the positions from first to last. It
// belongs to another probe if its own position is not among them.
type sighting struct{ id, first, last uint32 }

// Scan visits about count ids, those whose positions run from position up to
// next. It returns 0 once it has passed the last position.
func (x *Index) Scan(position uint32, count int, hashOf HashOf, visit func(id int)) (next uint32) {
	var buffer [BatchLen]sighting
	for from := uint64(position); len(x.directory) > 0; {
		batch, want := buffer[:0], min(max(count, 1), BatchLen-2*groupSlots)
		for len(batch) < want && from < 1<<32 {
			batch, from = x.sight(batch, from)
		}
		visited := 0
		for part := range slices.Chunk(batch, BatchLen) {
			visited += visitOwn(part, hashOf, visit)
		}
		if count = max(count, visited) - visited; count == 0 || from == 1<<32 {
			return uint32(from)
		}
	}
	return 0
}

// visitOwn visits the ids that their own probe has met, and returns how many.
func visitOwn(batch []sighting, hashOf HashOf, visit func(id int)) (visited int) {
	var ids [BatchLen]uint32
	for i, s := range batch {
		ids[i] = s.id
	}
	hashes := hashOf(ids, len(batch))
	for i, s := range batch {
		if position := uint32(hashes[i] >> 32); position-s.first <= s.last-s.first {
			visit(int(s.id))
			visited++
		}
	}
	return visited
}

// sight appends the ids on the probe for a position, and returns the first
// position of the next home group.
func (x *Index) sight(batch []sighting, from uint64) (_ []sighting, next uint64) {
	s := x.segment(from << 32)
	span, groups := uint64(1)<<32>>s.depth, uint64(len(s.groups))
	last := from&-span + (uint64(s.home(from<<32)+1)*span-1)/groups
	for at, step := s.home(from<<32), uint(1); ; at, step = s.next(at, step) {
		g := &s.groups[at]
		for m := used(g.control); m != 0; m = m.rest() {
			batch = append(batch, sighting{g.ids[m.first()], uint32(from), uint32(last)})
		}
		if s.endsAt(g, step) {
			return batch, last + 1
		}
	}
}

// scan is [Table.Scan] for the ids in x, which visit must leave alone. It reports
// false, and visits nothing, if the cursor is not one of x's.
func (x *seededIndex) scan(cursor uint64, count int, hashOf HashOf, visit func(id int)) (next uint64, ok bool) {
	mark := x.seed.Hash("mark") >> 33
	if cursor != 0 && cursor>>32 != mark {
		return 0, false
	}
	if position := x.Scan(uint32(cursor), count, hashOf, visit); position != 0 {
		next = mark<<32 | uint64(position)
	}
	return next, true
}
