package bitmap

import (
	"errors"
	"slices"

	"github.com/cinnabar/cinnabar/internal/nocopy"
)

// MaxBytes is the greatest length of a bitmap, as it is of a string in Redis.
const MaxBytes = 512 << 20

const maxBits = 8 * MaxBytes

var (
	// ErrTooLarge means that a write would pass [MaxBytes].
	ErrTooLarge = errors.New("string or bitmap would be longer than 512 MiB")
	// ErrNegative means that a byte offset or a length is below zero.
	ErrNegative = errors.New("offset or length is negative")
	// ErrOperands means that an [Op] is unknown or has the wrong number of operands.
	ErrOperands = errors.New("invalid bit operation")
	// ErrCorrupt means that encoded data is not a valid bitmap.
	ErrCorrupt = errors.New("corrupt bitmap")
)

// A Bitmap is a string of bits. The zero value is empty and ready to use. It
// must not be copied: use [Bitmap.Clone].
type Bitmap struct {
	_ nocopy.Marker
	contents
}

// contents has the marshalers, whose receivers must be values, or a Bitmap in a
// map or an interface would encode as nothing. The marker forbids that on Bitmap.
type contents struct {
	// The offsets are cut into chunks of 65,536, each named by a key: the upper
	// 16 bits. Between calls, as Check in export_test.go asserts:
	//   - a chunk is either one of the blocks or in sparse, never both;
	//   - blocks ascend by key, and none is light (see form.go);
	//   - a block has just the words that its extent needs;
	//   - the blocks of a slab fill it (see slab.go);
	//   - no bit is set past the length, even in a block's spare capacity;
	//   - sparse is nil if it would be empty.
	blocks     []block
	sparse     *sparse
	count      int64 // of set bits
	length     int32 // in bytes
	wordsBytes int32 // the capacity of all the blocks' words
}

// SetBit sets or clears the bit at offset and returns what it was. It extends b
// to hold that bit, even to clear it.
//
// Cost: O(1) where b is dense. Where it is sparse, O(log n) for n set bits, and
// a move of at most 80 KiB. Redis: SETBIT.
func (b *Bitmap) SetBit(offset uint32, on bool) (was bool) {
	if length := int(offset/8) + 1; length > int(b.length) {
		b.growForBit(length)
	}
	key := keyOf(int64(offset))
	i, dense := b.find(key)
	if !dense {
		if b.sparse.contains(offset) == on {
			return on
		}
		count := b.sparse.chunkCount(key)
		crowded := on && heavy(b.count, b.ByteLen()) && heavy(int64(count), b.extent(key))
		if !crowded && b.sparse.editable(key, count) {
			b.setSparse(offset, on, count)
			return !on
		}
		b.promote(i, key)
	}
	k := &b.blocks[i]
	word, bit := &k.words[offset%chunkBits/64], uint64(1)<<(offset%64)
	if was = *word&bit != 0; was == on {
		return was
	}
	*word ^= bit
	if on {
		k.count++
		b.count++
	} else {
		k.count--
		b.count--
	}
	if !on || !dense {
		b.demoteIfLight(i)
	}
	return was
}

// GetBit reports whether the bit at offset is set. Bits past the end are clear.
//
// Cost: O(1) where b is dense, O(log n) where it is sparse. Redis: GETBIT.
func (b *Bitmap) GetBit(offset uint32) bool {
	if i, dense := b.find(keyOf(int64(offset))); dense {
		return b.blocks[i].bits().Test(uint(offset % chunkBits))
	}
	return b.sparse.contains(offset)
}

// Count returns the number of set bits.
//
// Cost: O(1). Redis: BITCOUNT.
func (b *Bitmap) Count() int64 { return b.count }

// ByteLen returns the length in bytes.
//
// Cost: O(1). Redis: STRLEN.
func (b *Bitmap) ByteLen() int { return int(b.length) }

func (b *Bitmap) bitLen() int64 { return 8 * int64(b.length) }

// Resize truncates b, or pads it with zeros, to a length in bytes. It returns
// [ErrNegative] or [ErrTooLarge] for an impossible length.
//
// Cost: O(1) to pad, and the size of what is cut to truncate.
func (b *Bitmap) Resize(bytes int) error {
	if err := checkSpan(int64(bytes), 0); err != nil {
		return err
	}
	if bytes > b.ByteLen() {
		b.grow(bytes)
	} else if bytes < b.ByteLen() {
		b.truncate(bytes)
	}
	return nil
}

// checkSpan checks that a bitmap can hold n bytes at offset.
func checkSpan(offset int64, n int) error {
	switch {
	case offset < 0:
		return ErrNegative
	case offset > MaxBytes-int64(n):
		return ErrTooLarge
	}
	return nil
}

// Clear empties b, sets its length to zero and releases its memory.
//
// Cost: O(1).
func (b *Bitmap) Clear() { *b = Bitmap{} }

// Clone returns a copy of b that shares nothing with it.
//
// Cost: the size of b in memory. Redis: COPY.
func (b *Bitmap) Clone() *Bitmap {
	c := &Bitmap{contents: contents{blocks: slices.Clone(b.blocks), sparse: b.sparse.clone(), count: b.count, length: b.length}}
	for i := range c.blocks {
		k := &c.blocks[i]
		k.words, k.slab = slices.Clone(k.words), 0
		c.wordsBytes += k.wordsBytes()
	}
	return c
}

// MemoryUsage estimates the heap bytes that b holds, itself included.
//
// Cost: O(1). Redis: MEMORY USAGE.
func (b *Bitmap) MemoryUsage() int {
	const bitmapBytes, blockBytes = 48, 32
	return bitmapBytes + blockBytes*cap(b.blocks) + int(b.wordsBytes) + b.sparse.memoryUsage()
}
