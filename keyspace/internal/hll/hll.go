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
)

const (
	indexBits = 14
	registers = 1 << indexBits
	maxRank   = 64 - indexBits + 1

	// HeaderLen is the length of a [Header].
	HeaderLen = 16
	// DenseLen is the length of a dense value.
	DenseLen = HeaderLen + registers*denseBits/8
	// MaxLen is the length of the longest value: a sparse one with a long run for each register.
	MaxLen = HeaderLen + 2*registers

	// Empty is the value that has seen nothing.
	Empty = magic + "\x01\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\x00\x80" + "\x7f\xff"

	magic      = "HYLL"
	encodingAt = 4
	countAt    = 8
	// StaleAt is the offset of the byte whose bit [Stale] says that the count in
	// the header is out of date.
	StaleAt = 15
	Stale   = 0x80
)

// The ways in which a string can fail to be a HyperLogLog.
var (
	ErrForeign = errors.New("the string is not a HyperLogLog")
	ErrCorrupt = errors.New("the HyperLogLog is damaged")
)

// A Header is how a value starts.
type Header [HeaderLen]byte

// Check returns [ErrForeign] unless h can start a value of this length, and
// [ErrCorrupt] if the value is too long to be whole.
func (h *Header) Check(length int) error {
	switch {
	case length < HeaderLen || string(h[:len(magic)]) != magic || h[encodingAt] > 1 || h.IsDense() && length != DenseLen:
		return ErrForeign
	case length > MaxLen:
		return ErrCorrupt
	}
	return nil
}

// IsDense reports whether the registers are dense.
func (h *Header) IsDense() bool { return h[encodingAt] == 0 }

// Count returns the count that a server left in h, if it is still current.
func (h *Header) Count() (int64, bool) {
	return int64(binary.LittleEndian.Uint64(h[countAt:])), h[StaleAt]&Stale == 0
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
		k := load64(s) * m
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

// Bytes is a value, whether stored or being edited.
type Bytes interface{ ~string | ~[]byte }

func load64[B Bytes](b B) uint64 {
	_ = b[7]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

func isDense[B Bytes](v B) bool { return v[encodingAt] == 0 }

// Check returns an error unless v is a HyperLogLog whose runs add up. The other
// functions take only values that have passed.
func Check[B Bytes](v B) error {
	var h Header
	copy(h[:], v)
	if err := h.Check(len(v)); err != nil || h.IsDense() {
		return err
	}
	if at, covered := skipRuns(v, registers); at != len(v) || covered != registers {
		return ErrCorrupt
	}
	return nil
}

// Raises reports whether u would change v.
func Raises[B Bytes](v B, u Update) bool {
	if isDense(v) {
		w := u.Window()
		return u.RaiseIn([]byte{v[w], v[w+1]})
	}
	at, _ := skipRuns(v, u.index)
	return runAt(v, at).rank < u.rank
}

// Add applies u to v, in place if there is room, and reports whether it changed.
func Add(v []byte, u Update) (_ []byte, changed bool) {
	if !isDense(v) {
		var fits bool
		if v, changed, fits = addSparse(v, u); !fits {
			v = toDense(v)
		}
	}
	if isDense(v) {
		changed = u.RaiseIn(v[u.Window():])
	}
	if changed {
		v[StaleAt] |= Stale
	}
	return v, changed
}
