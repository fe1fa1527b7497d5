package table

import "math/bits"

// Scan appends about count ids to found: those whose positions run from position up
// to next. That is 0 once it has passed the last position.
func (x *Index) Scan(found []uint32, position uint32, count int, hashOf HashOf) (_ []uint32, next uint32) {
	if position == 0 && count >= x.Len() && len(x.directory) <= 1 { // all of a small one
		for i := range x.only {
			for g, m := &x.only[i], used(x.only[i].control); m != 0; m = m.rest() {
				found = append(found, g.ids[m.first()])
			}
		}
		return found, 0
	} else if x.n == 0 {
		return found, 0
	}
	from, had := uint64(position), len(found)
	for count = max(count, 1); len(found)-had < count && from < 1<<32; {
		found, from = x.segment(from<<32).scan(found, from, count-(len(found)-had), hashOf)
	}
	return found, uint32(from)
}

// start returns the first position whose home is a group, in the segment that has the position near.
func (s *segment) start(group uint, near uint64) uint64 {
	span, groups := uint64(1)<<32>>s.depth, uint64(len(s.groups))
	return near&-span + (uint64(group)*span+groups-1)/groups
}

// scan is [Index.Scan] for the next few home groups of s. An id that lies past a group
// that nothing has passed must have its home past it too. So only those near either end
// of the stretch are hashed, to see whether they belong to it.
func (s *segment) scan(found []uint32, from uint64, count int, hashOf HashOf) (_ []uint32, to uint64) {
	first, n := s.home(from<<32), uint(len(s.groups))
	homes := uint(0)
	for ; count > 0 && first+homes < n; homes++ {
		count -= bits.OnesCount64(uint64(used(s.groups[first+homes].control)))
	}
	to = s.start(first+homes, from)
	sure := homes == n || s.groups[(first+n-1)%n].IsLast()
	sure = sure && from == s.start(first, from)

	var doubtful [BatchLen]uint32
	doubts := 0
	for at, step, done := first, uint(1), false; !done; at, step = s.next(at, step) {
		g := &s.groups[at]
		for m := used(g.control); m != 0; m = m.rest() {
			if sure && step <= homes {
				found = append(found, g.ids[m.first()])
			} else {
				doubtful[doubts] = g.ids[m.first()]
				doubts++
			}
		}
		sure, done = sure || g.IsLast(), step >= homes && s.endsAt(g, step)
		if done && doubts > 0 || doubts > BatchLen-groupSlots {
			hashes := hashOf(doubtful, doubts)
			for i, id := range doubtful[:doubts] {
				if hashes[i]>>32-from < to-from {
					found = append(found, id)
				}
			}
			doubts = 0
		}
	}
	return found, to
}

// scan is [Index.Scan] with the cursors of [Table.Scan]. It reports false, and finds
// nothing, if the cursor is not one of x's.
func (x *seededIndex) scan(found []uint32, cursor uint64, count int, hashOf HashOf) (_ []uint32, next uint64, ok bool) {
	mark := x.seed.Hash("mark") >> 33
	if cursor != 0 && cursor>>32 != mark {
		return found, 0, false
	}
	found, position := x.Scan(found, uint32(cursor), count, hashOf)
	if position != 0 {
		next = mark<<32 | uint64(position)
	}
	return found, next, true
}

// scanOrAll is scan, but finds everything and ends the scan if the cursor is another table's.
func (x *seededIndex) scanOrAll(found []uint32, cursor uint64, count int, hashOf HashOf) (_ []uint32, next uint64) {
	found, next, ok := x.scan(found, cursor, count, hashOf)
	if !ok {
		found, _ = x.Scan(found, 0, x.Len()+1, hashOf)
	}
	return found, next
}
