package table

import (
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
)

// Seed makes one table's hashes unpredictable, and unlike any other table's.
type Seed struct {
	general maphash.Seed
	words   [3]uint64
}

// NewSeed returns a random Seed.
func NewSeed() Seed {
	return Seed{maphash.MakeSeed(), [3]uint64{rand.Uint64(), rand.Uint64(), rand.Uint64()}}
}

// Hash hashes a key for an [Index]. The commonest keys fit two words, and mixing
// those here costs less than the calls that lead to the runtime's hash.
func (s *Seed) Hash(key string) uint64 {
	var w words
	switch n := len(key); {
	case fillsWords(key):
		w = words{load64(key), load64(key[n-8:])}
	case n >= 4 && n < 8:
		w = words{load32(key), load32(key[n-4:])}
	case n >= 1 && n < 4:
		w.head = uint64(key[0]) | uint64(key[n/2])<<8 | uint64(key[n-1])<<16
	default:
		return maphash.String(s.general, key)
	}
	return s.mix(w, len(key))
}

// hashKey hashes any key.
func hashKey[K comparable](s *Seed, key K) uint64 {
	var w words
	if p, ok := any(&key).(*string); ok {
		return s.Hash(*p)
	} else if p, ok := any(&key).(*int64); ok {
		w.head = uint64(*p)
	} else if p, ok := any(&key).(*int); ok {
		w.head = uint64(*p)
	} else if p, ok := any(&key).(*uint64); ok {
		w.head = *p
	} else {
		return maphash.Comparable(s.general, key)
	}
	return s.mix(w, 0)
}

// words are the two ends of a short key, which may overlap.
type words struct{ head, tail uint64 }

func fillsWords(key string) bool { return len(key) >= 8 && len(key) <= 16 }

func (s *Seed) mix(w words, length int) uint64 {
	return fold(fold(w.head^s.words[0], w.tail^s.words[1])^s.words[2], goldenRatio+2*uint64(length))
}

// goldenRatio is 2^64/φ, an odd multiplier whose bits have no pattern.
const goldenRatio = 0x9e37_79b9_7f4a_7c15

// fold multiplies, and folds the halves of the product together, so that every
// bit of the result depends on every bit of a and b.
func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// The compiler turns each of these into one load.

func load32(s string) uint64 {
	_ = s[3]
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

func load64(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}
