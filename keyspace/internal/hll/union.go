package hll

import (
	"encoding/binary"
	"slices"
)

// A Union merges values. The zero value has seen nothing.
type Union struct {
	groups [registers / groupLen]uint64
	dense  bool      // whether any value was
	ranks  histogram // until then, how many registers each rank has gained
}

// Add merges v into un, which is of no more use after an error.
func (un *Union) Add(v []byte) error {
	if err := checkHeader(v); err != nil {
		return err
	}
	if !isDense(v) {
		return un.addSparse(v)
	}
	var seen uint64
	dense, first := (*[denseLen]byte)(v), !un.dense && un.ranks[0] == 0 // every register is still zero
	for g := range &un.groups {
		w := denseGroup(dense, g)
		if seen |= w; !first {
			w = higherOf(w, un.groups[g])
		}
		un.groups[g] = w
	}
	un.dense = true
	// Only a rank of 32 or more can be too high, and it takes billions of elements to reach one.
	if seen&topBits != 0 && slices.ContainsFunc(un.groups[:], hasTooHigh) {
		return ErrCorrupt
	}
	return nil
}

func (un *Union) addSparse(v []byte) error {
	index := 0
	for at := headerLen; at < len(v); {
		r := runAt(v, at)
		if at, index = at+r.size, index+r.n; index > registers {
			break
		}
		for i := index - r.n; r.rank > 0 && i < index; i++ {
			un.raise(uint(i), uint64(r.rank))
		}
	}
	if index != registers {
		return ErrCorrupt
	}
	return nil
}

func (un *Union) raise(index uint, rank uint64) {
	g, shift := &un.groups[index/groupLen], index%groupLen*denseBits
	old := *g >> shift & denseMask
	rank = max(old, rank) & denseMask
	*g ^= (old ^ rank) << shift
	un.ranks[old]--
	un.ranks[rank]++
}

// Count estimates how many distinct elements the values have seen between them.
func (un *Union) Count() (int64, error) {
	if !un.dense {
		h := un.ranks
		h[0] += registers
		return estimate(&h)
	}
	var t tally
	for _, w := range &un.groups {
		t.add(w)
	}
	return estimate(t.sum())
}

// Store returns a copy of v, which is Empty or was added to un, raised to the union.
func (un *Union) Store(v []byte) []byte {
	if !un.dense {
		v = un.raiseSparse(slices.Clone(v))
	}
	if un.dense || isDense(v) {
		v = un.denseAfter(v[:headerLen])
	}
	v[staleAt] |= stale
	return v
}

// denseAfter returns the union as a dense value, with the rest of a header.
func (un *Union) denseAfter(header []byte) []byte {
	dense := new([denseLen + 2]byte) // the last group is written as a whole word too
	copy(dense[:], header)
	dense[encodingAt] = 0
	for g, w := range &un.groups {
		binary.LittleEndian.PutUint64(dense[headerLen+g*denseBits:], w)
	}
	return dense[:denseLen]
}

// raiseSparse raises the registers of v in order, as Redis does, until that makes it dense.
func (un *Union) raiseSparse(v []byte) []byte {
	var room Room
	var marks Marks
	for g, w := range &un.groups {
		for i := groupLen * g; w != 0; i, w = i+1, w>>denseBits {
			if rank := byte(w & denseMask); rank != 0 {
				change, _ := addSparse(v, Update{i, rank}, &marks, &room) // v was whole when it was added
				if v = change.Apply(v); isDense(v) {
					return v
				}
			}
		}
	}
	return v
}
