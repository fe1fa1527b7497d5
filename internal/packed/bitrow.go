package packed

import (
	"encoding/binary"
	"math/bits"
)

// A bitRow is whole words of bits, the lowest first.
type bitRow []byte

func bytesFor(bits int) int { return (bits + 63) / 64 * 8 }

func (r bitRow) len() int { return 8 * len(r) }

func (r bitRow) word(i int) uint64 { return binary.LittleEndian.Uint64(r[8*i:]) }

func (r bitRow) setWord(i int, word uint64) { binary.LittleEndian.PutUint64(r[8*i:], word) }

// nth returns the place of the set bit that has n before it, once every word is flipped by a mask.
func (r bitRow) nth(n int, flip uint64) int {
	for i := 0; ; i++ {
		word := r.word(i) ^ flip
		if n < bits.OnesCount64(word) {
			return 64*i + nthInWord(word, n)
		}
		n -= bits.OnesCount64(word)
	}
}

// nthInWord finds the byte by comparing n with all eight running totals at once.
func nthInWord(word uint64, n int) int {
	counts := word - word>>1&(0x55*eachByte)
	counts = counts&(0x33*eachByte) + counts>>2&(0x33*eachByte)
	totals := (counts + counts>>4) & (0x0f * eachByte) * eachByte
	skipped := 8 * bits.OnesCount64((uint64(n)*eachByte|highBits-totals)&highBits) & 63
	return skipped + int(nthInByte[byte(word>>skipped)][(n-int(byte(totals<<8>>skipped)))&7])
}

var nthInByte = func() (table [256][8]uint8) {
	for b := range table {
		for n, rest := 0, uint(b); rest != 0; n, rest = n+1, rest&(rest-1) {
			table[b][n] = uint8(bits.TrailingZeros(rest))
		}
	}
	return table
}()

// next returns the place of the first set bit from one on, of which there must be one.
func (r bitRow) next(from int) int {
	for ; ; from = from&^63 + 64 {
		if word := r.word(from/64) >> (from % 64); word != 0 {
			return from + bits.TrailingZeros64(word)
		}
	}
}

// run returns how many set bits follow each other from a place.
func (r bitRow) run(from int) int {
	for at := from; at < r.len(); at = at&^63 + 64 {
		if word := ^r.word(at/64) >> (at % 64); word != 0 {
			return at + bits.TrailingZeros64(word) - from
		}
	}
	return r.len() - from
}

// end returns the place after the last set bit, of which there must be one.
func (r bitRow) end() int {
	i := len(r)/8 - 1
	for r.word(i) == 0 {
		i--
	}
	return 64*i + bits.Len64(r.word(i))
}

// insert adds a set bit at a place. The last bit must be clear, and is lost.
func (r bitRow) insert(at int) {
	for i := len(r)/8 - 1; i > at/64; i-- {
		r.setWord(i, r.word(i)<<1|r.word(i-1)>>63)
	}
	word, bit := r.word(at/64), uint64(1)<<(at%64)
	r.setWord(at/64, word&(bit-1)|bit|word&-bit<<1)
}

// remove takes out the bit at a place, and adds a clear one at the end.
func (r bitRow) remove(at int) {
	var carry uint64
	for i := len(r)/8 - 1; i > at/64; i-- {
		word := r.word(i)
		r.setWord(i, word>>1|carry)
		carry = word << 63
	}
	word, bit := r.word(at/64), uint64(1)<<(at%64)
	r.setWord(at/64, word&(bit-1)|word>>1&-bit|carry)
}
