package hll

import "encoding/binary"

// A Union merges values. The zero value has seen nothing.
type Union struct {
	groups [registers / 8]uint64 // a register in each byte
	dense  bool                  // whether any value was
}

const highBits = 0x80 * ones

// Add merges v into un.
func (un *Union) Add(v []byte) error {
	if err := Check(v); err != nil {
		return err
	}
	if !isDense(v) {
		for u := range sparseUpdates(v) {
			g, shift := &un.groups[u.index/8], u.index%8*8
			if old := byte(*g >> shift); old < u.rank {
				*g += uint64(u.rank-old) << shift
			}
		}
		return nil
	}
	un.dense = true
	var tooHigh uint64
	for g, old := range &un.groups {
		w := denseGroup(v, g)
		higher := ((w | highBits) - old) >> 7 & ones * 0xff
		un.groups[g] = w&higher | old&^higher
		tooHigh |= w + (0x7f-maxRank)*ones
	}
	if tooHigh&highBits != 0 {
		return ErrCorrupt
	}
	return nil
}

// Count estimates how many distinct elements the values have seen between them.
func (un *Union) Count() (int64, error) {
	var h [2]histogram
	zeros := int32(0)
	for _, w := range &un.groups {
		if w == 0 {
			zeros += 8
		} else {
			addGroup(&h, w)
		}
	}
	h[0][0] += zeros
	return estimate(&h)
}

// Store raises v, which is Empty or was added to un, to the union. It may edit
// v in place.
func (un *Union) Store(v []byte) []byte {
	v[staleAt] |= stale
	var room Room
	var marks Marks
	for g := 0; g < len(un.groups) && !un.dense && !isDense(v); g++ {
		for i, w := 8*g, un.groups[g]; w != 0 && !isDense(v); i, w = i+1, w>>8 {
			if byte(w) != 0 {
				change, _ := addSparse(v, Update{i, byte(w)}, &marks, &room) // v has passed Check
				v = change.Apply(v)
			}
		}
	}
	if !un.dense && !isDense(v) {
		return v
	}
	dense := append(make([]byte, 0, denseLen+2), v[:headerLen]...)
	dense[encodingAt] = 0
	for _, w := range &un.groups { // the reverse of denseGroup
		w = w&0x003f003f_003f003f | w>>2&0x0fc00fc0_0fc00fc0
		w = w&0x00000fff_00000fff | w>>4&0x00fff000_00fff000
		dense = binary.LittleEndian.AppendUint64(dense, w&0xffffff|w>>32<<24)[:len(dense)+denseBits]
	}
	return dense
}
