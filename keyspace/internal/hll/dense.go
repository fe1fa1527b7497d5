package hll

import "encoding/binary"

const (
	denseBits = 6
	denseMask = 1<<denseBits - 1

	// WindowLen is how many bytes of a dense value hold any one register.
	WindowLen = 2
)

// Window returns the offset in a dense value of the bytes that hold u's register.
func (u Update) Window() int { return min(HeaderLen+u.index*denseBits/8, DenseLen-WindowLen) }

// RaiseIn applies u to the bytes from its Window on, and reports whether they
// changed. If so, the caller must set the header's [Stale] bit.
func (u Update) RaiseIn(window []byte) bool {
	shift := (u.index*denseBits - (u.Window()-HeaderLen)*8) & 15
	word := binary.LittleEndian.Uint16(window)
	if byte(word>>shift&denseMask) >= u.rank {
		return false
	}
	binary.LittleEndian.PutUint16(window, word&^(denseMask<<shift)|uint16(u.rank)<<shift)
	return true
}

// denseGroup returns registers 8g to 8g+7 of a dense value, one in each byte.
func denseGroup[B Bytes](v B, g int) uint64 {
	w := load64(v[HeaderLen+g*denseBits-2:]) >> 16 // reading early keeps the last group in bounds
	w = w&0xffffff | w>>24<<32
	w = w&0x00000fff_00000fff | w&0x00fff000_00fff000<<4
	return w&0x003f003f_003f003f | w&0x0fc00fc0_0fc00fc0<<2
}

// toDense returns a sparse value as a dense one.
func toDense(sparse []byte) []byte {
	dense := make([]byte, DenseLen)
	copy(dense, sparse[:HeaderLen])
	dense[encodingAt] = 0
	for u := range sparseUpdates(sparse) {
		u.RaiseIn(dense[u.Window():])
	}
	return dense
}
