// Package hll reads and edits HyperLogLogs in Redis's encoding, byte for byte.
//
// A value is a header and 16,384 registers, which are either dense, at six bits
// each, or sparse, as runs. An element's hash picks a register and a rank, and a
// register keeps the highest rank that it has seen.
package hll

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

const (
	indexBits = 14
	registers = 1 << indexBits
	maxRank   = 64 - indexBits + 1

	headerLen = 16
	denseLen  = headerLen + registers*denseBits/8
	// MaxLen is the length of the longest value: a sparse one with a long run for each register.
	MaxLen = headerLen + 2*registers

	// Short is the length up to which a value is read so fast that nothing about it is worth keeping.
	Short = 128

	// Empty is the value that has seen nothing.
	Empty = magic + "\x01\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x80" + "\x7f\xff"

	// The header has these parts. The count is one that a server has left there,
	// and its top bit says that it is out of date.
	magic      = "HYLL"
	encodingAt = 4
	countAt    = 8
	staleAt    = 15
	stale      = 0x80
)

// The ways in which a string can fail to be a HyperLogLog.
var (
	ErrForeign = errors.New("the string is not a HyperLogLog")
	ErrCorrupt = errors.New("the HyperLogLog is damaged")
)

func isDense(v []byte) bool { return v[encodingAt] == 0 }

func checkHeader(v []byte) error {
	if len(v) < headerLen || string(v[:len(magic)]) != magic || v[encodingAt] > 1 || isDense(v) && len(v) != denseLen {
		return ErrForeign
	}
	return nil
}

// Check returns an error unless v is a HyperLogLog whose runs add up.
func Check(v []byte) error {
	if err := checkHeader(v); err != nil || isDense(v) {
		return err
	}
	if at, covered := skipRuns(v, headerLen, 0, registers); at != len(v) || covered != registers {
		return ErrCorrupt
	}
	return nil
}

// An Update raises one register to at least a rank.
type Update struct {
	index int
	rank  byte
}

// Hash returns what element does to a HyperLogLog.
func Hash(element string) Update {
	h := murmur64A(element)
	return Update{int(h % registers), byte(bits.TrailingZeros64(h>>indexBits|1<<(maxRank-1)) + 1)}
}

// murmur64A is MurmurHash64A with Redis's seed.
func murmur64A(s string) uint64 {
	const seed, m, shift = 0xadc83b19, 0xc6a4a7935bd1e995, 47
	h := seed ^ uint64(len(s))*m
	for ; len(s) >= 8; s = s[8:] {
		k := binary.LittleEndian.Uint64([]byte(s[:8])) * m
		h = (h ^ (k^k>>shift)*m) * m
	}
	if len(s) > 0 {
		for i := range len(s) {
			h ^= uint64(s[i]) << (8 * i)
		}
		h *= m
	}
	h = (h ^ h>>shift) * m
	return h ^ h>>shift
}

// A Splice replaces Cut bytes from offset At.
type Splice struct {
	At, Cut int
	With    []byte
}

// Apply makes the change, in place if v has room.
func (s Splice) Apply(v []byte) []byte {
	tail, n := v[s.At+s.Cut:], len(v)-s.Cut+len(s.With)
	if n > cap(v) { // to the allocator's next size and no further
		v = append(slices.Grow([]byte(nil), n), v[:s.At]...)
	}
	if len(s.With) != s.Cut {
		copy(v[s.At+len(s.With):n], tail)
	}
	copy(v[s.At:n], s.With)
	return v[:n]
}

// Room is where the bytes of a short Splice are made.
type Room [32]byte

// Add returns what u does to v, which is the zero Splice if it does nothing. It
// reads no more of v than it needs, so only [Check] finds all damage. A change must be
// applied, since marks expect it, and followed by [Outdate].
func Add(v []byte, u Update, marks *Marks, room *Room) (Splice, error) {
	if err := checkHeader(v); err != nil {
		return Splice{}, err
	}
	if isDense(v) {
		at := u.window()
		if window := room[:copy(room[:], v[at:at+2])]; u.raiseIn(window) {
			return Splice{at, len(window), window}, nil
		}
		return Splice{}, nil
	}
	return addSparse(v, u, marks, room)
}

// Outdate returns what marks the count in v's header as out of date, which is the
// zero Splice if it already is.
func Outdate(v []byte, room *Room) Splice {
	if v[staleAt]&stale != 0 {
		return Splice{}
	}
	return Splice{staleAt, 1, append(room[:0], v[staleAt]|stale)}
}
