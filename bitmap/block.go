package bitmap

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"github.com/cinnabar/cinnabar/bitmap/internal/portable"
	"github.com/cinnabar/cinnabar/bitmap/internal/wide"
)

const (
	chunkBits  = portable.ChunkBits
	chunkBytes = portable.ChunkBytes
	chunkWords = portable.ChunkWords
)

// keyOf returns the key of the chunk that holds a bit offset. Keys are ints so
// that a range of them can end past the last one.
func keyOf(offset int64) int { return int(offset >> 16) }

// firstBit returns the offset at which a chunk starts.
func firstBit(key int) int64 { return int64(key) << 16 }

// A block is a chunk in the dense form. Its words are in bitset's and roaring's
// order, lowest bit first, so each byte is the mirror image of Redis's.
type block struct {
	words []uint64
	count int32 // of set bits
	key   uint16
	slab  slabID
}

// bits returns a bitset that shares k's words.
func (k *block) bits() *bitset.BitSet { return bitset.From(k.words) }

func (k *block) wordsBytes() int32 { return 8 * int32(cap(k.words)) }

func countOnes(words []uint64) int32 { return int32(wide.Count(words)) }

// countBetween returns the number of set bits with from <= offset < to.
func (k *block) countBetween(from, to int) int {
	if to = min(to, 64*len(k.words)); from >= to {
		return 0
	}
	first, last := from/64, (to-1)/64
	outside := bits.OnesCount64(k.words[first]&(1<<(from%64)-1)) + bits.OnesCount64(k.words[last]>>((to-1)%64)>>1)
	if last-first > len(k.words)/2 { // the rest is less to count
		return int(k.count) - wide.Count(k.words[:first]) - wide.Count(k.words[last+1:]) - outside
	}
	return wide.Count(k.words[first:last+1]) - outside
}

// wordsFor returns how many words hold a number of bytes.
func wordsFor(bytes int) int { return (bytes + 7) / 8 }

// readWords fills p, in Redis's layout, from the bytes of words at offset at.
func readWords(p []byte, words []uint64, at int) {
	for len(p) > 0 {
		if at%8 != 0 || len(p) < 8 {
			p[0] = bits.Reverse8(byte(words[at/8] >> (at % 8 * 8)))
			p, at = p[1:], at+1
			continue
		}
		whole := words[at/8:][:len(p)/8]
		wide.Unpack(p, whole)
		p, at = p[8*len(whole):], at+8*len(whole)
	}
}

// writeWords is the reverse of readWords. It returns the change in set bits.
func writeWords(words []uint64, p []byte, at int) (gained int) {
	for len(p) > 0 {
		if at%8 != 0 || len(p) < 8 {
			w, shift := &words[at/8], uint(at)%8*8
			old := byte(*w >> shift)
			*w ^= uint64(old^bits.Reverse8(p[0])) << shift
			gained += bits.OnesCount8(p[0]) - bits.OnesCount8(old)
			p, at = p[1:], at+1
			continue
		}
		whole := words[at/8:][:len(p)/8]
		gained -= int(countOnes(whole))
		wide.Pack(whole, p)
		gained += int(countOnes(whole))
		p, at = p[8*len(whole):], at+8*len(whole)
	}
	return gained
}
