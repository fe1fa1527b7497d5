package table

import "math/rand/v2"

// Random returns any id of an index that has one, each with equal chance. It draws
// slots until one is used, as if every segment had as many as the widest.
func (x *Index) Random() int {
	for range 32 {
		draw := rand.Uint64()
		s := x.segment(draw)
		if id, ok := s.idAt(rand.Uint64N(x.widest)>>s.depth, uint32(draw)); ok {
			return id
		}
	}
	// Most positions are empty, as after a scan that deletes.
	n := rand.Int32N(int32(x.n))
	for run := range x.segments {
		for n -= run[0].n; n < 0; {
			if id, ok := run[0].idAt(rand.Uint64N(uint64(len(run[0].groups))), rand.Uint32()); ok {
				return id
			}
		}
	}
	panic(lostID)
}

// idAt returns the id in the slot that draw picks, if s has that group and the slot is used.
func (s *segment) idAt(group uint64, draw uint32) (id int, ok bool) {
	slot := uint64(draw) * groupSlots >> 32
	if group >= uint64(len(s.groups)) || s.groups[group].control>>(8*slot)&0x80 == 0 {
		return 0, false
	}
	return int(s.groups[group].ids[slot]), true
}
