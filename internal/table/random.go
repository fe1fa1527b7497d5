package table

import "math/rand/v2"

// Random returns any id of an index that has one, each with equal chance. It draws
// slots until one is used, as if every segment had as many as the widest.
func (x *Index) Random() int {
	for {
		draw := rand.Uint64()
		s := x.segment(draw)
		at := rand.Uint64N(x.widest) >> s.depth
		if slot := draw & 0xffff_ffff * groupSlots >> 32; at < uint64(len(s.groups)) && s.groups[at].control>>(8*slot)&0x80 != 0 {
			return int(s.groups[at].ids[slot])
		}
	}
}
