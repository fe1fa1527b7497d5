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

// Hash hashes a key for an [Index].
func (s *Seed) Hash(key string) uint64 { return hashKey(s, key) }

// hashKey hashes any key. The commonest keys fit two words, and mixing those
// here costs less than the calls that lead to the runtime's hash.
func hashKey[K comparable](s *Seed, key K) uint64 {
	var a, b, length uint64
	if p, ok := any(&key).(*string); ok {
		switch k, n := *p, len(*p); {
		case n >= 8 && n <= 16:
			a, b = load64(k), load64(k[n-8:])
		case n >= 4 && n < 8:
			a, b = load32(k), load32(k[n-4:])
		case n >= 1 && n < 4:
			a = uint64(k[0]) | uint64(k[n/2])<<8 | uint64(k[n-1])<<16
		default:
			return maphash.String(s.general, k)
		}
		length = uint64(len(*p))
	} else if p, ok := any(&key).(*int64); ok {
		a = uint64(*p)
	} else if p, ok := any(&key).(*int); ok {
		a = uint64(*p)
	} else if p, ok := any(&key).(*uint64); ok {
		a = *p
	} else {
		return maphash.Comparable(s.general, key)
	}
	return fold(fold(a^s.words[0], b^s.words[1])^s.words[2], goldenRatio+2*length)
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
