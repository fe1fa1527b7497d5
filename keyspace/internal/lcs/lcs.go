// Package lcs finds a longest common subsequence, 64 cells of the usual table at
// a time, by the bit-vector method of Crochemore and others.
package lcs

import (
	"encoding/binary"
	"math/bits"
)

// A Match is N bytes that start at A in one string and at B in the other.
type Match struct{ A, B, N int }

// strip is how many bytes of b are compared at once.
const strip = 64

// A table has a row for each byte of a, in which bit j is clear where b[j] lengthens
// the subsequence. It holds a strip of every row, and then the next strip.
type table struct {
	bytes         []byte // nil if it is not wanted; else with a word to spare
	rows, columns int
}

// locate returns where the strip that has column j starts, and the bytes that each row takes there.
func (t *table) locate(j int) (start, width int) {
	first := j &^ (strip - 1)
	return first / 8 * t.rows, (min(t.columns-first, strip) + 7) / 8
}

func (t *table) lengthens(i, j int) bool {
	start, width := t.locate(j)
	return t.bytes[start+i*width+j%strip/8]>>(j%8)&1 == 0
}

// fill works out t for a and b, and returns the length of the subsequence.
func (t *table) fill(a, b string) (n int) {
	carries := append(make([]byte, 0, strip), make([]byte, len(a))...) // of each row, into its next strip
	for first := 0; first < len(b); first += strip {
		var masks [256]uint64
		for j := range min(len(b)-first, strip) {
			masks[b[first+j]] |= 1 << (j % strip)
		}
		row, out := ^uint64(0), t.bytes
		at, width := t.locate(first)
		for i, in := range carries[:len(a)] {
			mask := masks[a[i]]
			sum, carry := bits.Add64(row, row&mask, uint64(in))
			row, carries[i] = sum|row&^mask, byte(carry)
			if out != nil {
				binary.LittleEndian.PutUint64(out[at+i*width:], row)
			}
		}
		n += bits.OnesCount64(^row)
	}
	return n
}

// Len returns the length of a longest common subsequence.
func Len(a, b string) int { return new(table).fill(a, b) }

// AppendMatches appends the pieces of the subsequence that Redis picks, last first,
// and returns its length too. It takes a bit of memory for each pair of bytes.
func AppendMatches(matches []Match, a, b string) (_ []Match, length int) {
	size := len(a)*((len(b)+7)/8) + 8
	t := table{append(make([]byte, 0, 256), make([]byte, size)...), len(a), len(b)} // a small one stays on the stack
	length = t.fill(a, b)
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; {
		n := 0
		for n <= min(i, j) && a[i-n] == b[j-n] {
			n++
		}
		switch {
		case n > 0:
			i, j = i-n, j-n
			matches = append(matches, Match{i + 1, j + 1, n})
		case t.lengthens(i, j):
			i--
		default:
			j--
		}
	}
	return matches, length
}
