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

// denseGroup returns registers 8g to 8g+7 of a dense value, one in each byte.
func denseGroup(v []byte, g int) uint64 {
	w := binary.LittleEndian.Uint64(v[headerLen+g*denseBits-2:]) >> 16 // reading early keeps the last group in bounds
	w = w&0xffffff | w>>24<<32
	w = w&0x00000fff_00000fff | w&0x00fff000_00fff000<<4
	return w&0x003f003f_003f003f | w&0x0fc00fc0_0fc00fc0<<2
}

// toDense returns a sparse value as a dense one.
func toDense(sparse []byte) []byte {
	dense := make([]byte, denseLen)
	copy(dense, sparse[:headerLen])
	dense[encodingAt] = 0
	for u := range sparseUpdates(sparse) {
		u.raiseIn(dense[u.window():])
	}
	return dense
}
