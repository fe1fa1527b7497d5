// Package wide has the loops over a dense block's words. Where the processor has
// AVX2, assembly takes the whole strides, and the loops here finish the rest.
package wide

import (
	"encoding/binary"
	"math/bits"
)

// An Op is an operation on two words.
type Op uint8

// The operations. The assembly knows their numbers.
const (
	And Op = iota
	Or
	Xor
	AndNot
)

// Apply sets each word of dst to op on those of x and y. Either may be dst.
func (op Op) Apply(dst, x, y []uint64) {
	x, y = x[:len(dst)], y[:len(dst)]
	i := applyStrides(op, dst, x, y)
	switch op {
	case And:
		for ; uint(i) < uint(len(dst)); i++ {
			dst[i] = x[i] & y[i]
		}
	case Or:
		for ; uint(i) < uint(len(dst)); i++ {
			dst[i] = x[i] | y[i]
		}
	case Xor:
		for ; uint(i) < uint(len(dst)); i++ {
			dst[i] = x[i] ^ y[i]
		}
	case AndNot:
		for ; uint(i) < uint(len(dst)); i++ {
			dst[i] = x[i] &^ y[i]
		}
	}
}

// Count returns the number of set bits.
func Count(words []uint64) int {
	done, count := countStrides(words)
	for _, w := range words[done:] {
		count += bits.OnesCount64(w)
	}
	return count
}

// Unpack writes words to p in Redis's layout, where each byte has its first bit
// highest. p must hold them all.
func Unpack(p []byte, words []uint64) {
	p = p[:8*len(words)]
	for i := unpackStrides(p, words); i < len(words); i++ {
		binary.LittleEndian.PutUint64(p[8*i:8*i+8], mirror(words[i]))
	}
}

// Pack is the reverse of [Unpack].
func Pack(words []uint64, p []byte) {
	p = p[:8*len(words)]
	for i := packStrides(words, p); i < len(words); i++ {
		words[i] = mirror(binary.LittleEndian.Uint64(p[8*i : 8*i+8]))
	}
}

// mirror reverses the bits within each byte of w.
func mirror(w uint64) uint64 {
	const ones, pairs, nibbles = 0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f
	w = w>>1&ones | w&ones<<1
	w = w>>2&pairs | w&pairs<<2
	return w>>4&nibbles | w&nibbles<<4
}
