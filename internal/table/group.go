package table

import "math/bits"

const (
	groupSlots = 6
	lowBits    = 0x0000_0101_0101_0101 // of each slot's byte
	highBits   = lowBits << 7
	passedOne  = 1 << 56
	passedMax  = 0xff * passedOne
)

// A Group is the unit of probing. At 32 bytes it never straddles a cache line.
type Group struct {
	// control has a byte for each slot: zero when free, or else 0x80 and seven
	// bits of the hash. Its top byte counts the ids that found the group full
	// and passed on, which does the work of tombstones without their decay.
	// A count that reaches its maximum stays there.
	control uint64
	ids     [groupSlots]uint32
}

func tag(hash uint64) uint64 { return hash&0x7f | 0x80 }

// slots is a set of a group's slots, as the high bit of each one's byte.
type slots uint64

func (s slots) first() uint { return uint(bits.TrailingZeros64(uint64(s))) / 8 }
func (s slots) rest() slots { return s & (s - 1) }

// matching returns the used slots that carry hash's tag, and rarely another.
func matching(control, hash uint64) slots {
	diff := control ^ tag(hash)*lowBits
	return slots((diff - lowBits) &^ diff & highBits)
}

func used(control uint64) slots { return slots(control & highBits) }
func free(control uint64) slots { return slots(^control & highBits) }

// Likeliest returns the first id in g that may have been inserted under hash, or -1.
func (g *Group) Likeliest(hash uint64) int {
	if m := matching(g.control, hash); m != 0 {
		return int(g.ids[m.first()])
	}
	return -1
}

// IsLast reports whether no id has found g full, so that a probe ends there.
func (g *Group) IsLast() bool { return g.control < passedOne }

// holding returns a set whose first slot holds id, or an empty one.
func (g *Group) holding(hash uint64, id int) slots {
	m := matching(g.control, hash)
	for m != 0 && g.ids[m.first()] != uint32(id) {
		m = m.rest()
	}
	return m
}
