package table

import "math/rand/v2"

// Random returns any id of an index that has one, each with equal chance.
func (x *Index) Random() int {
	n := rand.Int32N(int32(x.n))
	for run := range x.segments {
		s := &run[0]
		if n -= s.n; n >= 0 {
			continue
		}
		for {
			g, slot := &s.groups[rand.IntN(len(s.groups))], rand.IntN(groupSlots)
			if g.control>>(8*slot)&0x80 != 0 {
				return int(g.ids[slot])
			}
		}
	}
	panic(lostID)
}
