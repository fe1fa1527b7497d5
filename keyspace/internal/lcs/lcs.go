// Package lcs finds a longest common subsequence, 64 cells of the usual table at
// a time, by the bit-vector method of Crochemore and others.
package lcs

import (
	"encoding/binary"
	"math/bits"
)

// A Match is N bytes that start at A in one string and at B in the other.
type Match struct{ A, B, N int }

// eachRow calls f, if it is not nil, with the row for each byte of a, and returns the last.
// Bit j of a row is clear where b[j] lengthens the subsequence.
func eachRow(a, b string, f func(row []uint64)) []uint64 {
	words := (len(b) + 63) / 64
	var slot [256]uint16 // of a byte's mask; only the bytes of a need one
	slots := 1
	for i := range len(a) {
		if slot[a[i]] == 0 {
			slot[a[i]], slots = uint16(slots), slots+1
		}
	}
	masks := make([]uint64, slots*words)
	for j := range len(b) {
		masks[int(slot[b[j]])*words+j/64] |= 1 << (j % 64)
	}
	row := masks[:words] // no byte of a has slot 0
	for w := range row {
		row[w] = ^uint64(0)
	}
	for i := range len(a) {
		var sum, carry uint64
		for w, mask := range masks[int(slot[a[i]])*words:][:words] {
			sum, carry = bits.Add64(row[w], row[w]&mask, carry)
			row[w] = sum | row[w]&^mask
		}
		if f != nil {
			f(row)
		}
	}
	return row
}

// Len returns the length of a longest common subsequence.
func Len(a, b string) (n int) {
	for _, word := range eachRow(a, b, nil) {
		n += bits.OnesCount64(^word)
	}
	return n
}

// Matches returns the pieces of the subsequence that Redis picks, last first. It
// takes a bit of memory for each pair of bytes.
func Matches(a, b string) (matches []Match) {
	stride := (len(b) + 7) / 8
	table := make([]byte, 0, len(a)*stride+8)
	eachRow(a, b, func(row []uint64) {
		end := len(table) + stride
		for _, word := range row {
			table = binary.LittleEndian.AppendUint64(table, word)
		}
		table = table[:end]
	})
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0; {
		n := 0
		for n <= min(i, j) && a[i-n] == b[j-n] {
			n++
		}
		switch {
		case n > 0:
			i, j = i-n, j-n
			matches = append(matches, Match{i + 1, j + 1, n})
		case table[i*stride+j/8]>>(j%8)&1 == 0:
			i--
		default:
			j--
		}
	}
	return matches
}
