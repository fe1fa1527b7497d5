package hll

import "encoding/binary"

const (
	denseBits = 6
	denseMask = 1<<denseBits - 1
)

// window returns the offset in a dense value of two bytes that hold u's register.
func (u Update) window() int { return min(headerLen+u.index*denseBits/8, denseLen-2) }

// raiseIn applies u to the bytes from its window on, and reports whether they changed.
func (u Update) raiseIn(window []byte) bool {
	shift := (u.index*denseBits - (u.window()-headerLen)*8) & 15
	word := binary.LittleEndian.Uint16(window)
	if byte(word>>shift&denseMask) >= u.rank {
		return false
	}
	binary.LittleEndian.PutUint16(window, word&^(denseMask<<shift)|uint16(u.rank)<<shift)
	return true
}

// A group is eight registers in the low 48 bits of a word, as a dense value has them.
const (
	groupLen = 8
	lowBits  = 0o0101_0101_0101_0101 // of each register
	topBits  = lowBits << (denseBits - 1)
)

// denseGroup returns group g. Reading early keeps the last one in bounds.
func denseGroup(v *[denseLen]byte, g int) uint64 {
	return binary.LittleEndian.Uint64(v[headerLen+g*denseBits-2:]) >> 16
}

// higherOf returns the higher of each pair of registers in two groups.
func higherOf(a, b uint64) uint64 {
	// The mean of a and 63-b has its top bit set where a is higher.
	differ := a ^ b
	higher := (a&differ + ^differ>>1&(topBits-lowBits)) & topBits
	return b ^ differ&(higher<<1-higher>>(denseBits-1))
}

// hasTooHigh reports whether a register of a group is above any element's rank.
func hasTooHigh(w uint64) bool { return higherOf(w, maxRank*lowBits) != maxRank*lowBits }

// toDense returns a sparse value as a dense one.
func toDense(sparse []byte) ([]byte, error) {
	var un Union
	if err := un.addSparse(sparse); err != nil {
		return nil, err
	}
	return un.denseAfter(sparse[:headerLen]), nil
}
