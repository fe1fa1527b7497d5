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
	if err := Check(v); err != nil {
		return err
	}
	if !isDense(v) {
		un.addSparse(v)
		return nil
	}
	un.dense = true
	var seen uint64
	dense := (*[denseLen]byte)(v)
	for g := range &un.groups {
		w := denseGroup(dense, g)
		un.groups[g], seen = higherOf(w, un.groups[g]), seen|w
	}
	// Only a rank of 32 or more can be too high, and it takes billions of elements to reach one.
	if seen&topBits != 0 && slices.ContainsFunc(un.groups[:], hasTooHigh) {
		return ErrCorrupt
	}
	return nil
}

func (un *Union) addSparse(v []byte) {
	for u := range sparseUpdates(v) {
		g, shift := &un.groups[uint(u.index)/groupLen], uint(u.index)%groupLen*denseBits
		old := *g >> shift & denseMask
		rank := max(old, uint64(u.rank)) & denseMask
		*g ^= (old ^ rank) << shift
		un.ranks[old]--
		un.ranks[rank]++
	}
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
		if v = un.raiseSparse(slices.Clone(v)); !isDense(v) {
			v[staleAt] |= stale
			return v
		}
	}
	dense := new([denseLen + 2]byte) // the last group is written as a whole word too
	copy(dense[:], v[:headerLen])
	dense[encodingAt], dense[staleAt] = 0, v[staleAt]|stale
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
				change, _ := addSparse(v, Update{i, rank}, &marks, &room) // v has passed Check
				if v = change.Apply(v); isDense(v) {
					return v
				}
			}
		}
	}
	return v
}
