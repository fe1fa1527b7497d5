package packed

import (
	"strconv"

	"github.com/cinnabar/cinnabar/internal/arena"
)

// A Block lets the strings of a result share a few allocations. The zero value is ready.
type Block struct {
	array []byte
	used  int
	next  int // the size of the next array
}

// Grow makes room for n bytes of text.
func (b *Block) Grow(n int) {
	if n > len(b.array)-b.used {
		b.array, b.used, b.next = make([]byte, n), 0, 2*n
	}
}

// Expect is Grow for about n bytes that may never be needed.
func (b *Block) Expect(n int) { b.next = n }

// room returns at least n free bytes.
func (b *Block) room(n int) []byte {
	if n > len(b.array)-b.used {
		b.Grow(max(n, min(b.next, 4<<10)))
	}
	return b.array[b.used:]
}

// keep returns the first n bytes of the room as a string.
func (b *Block) keep(n int) string {
	b.used += n
	return arena.Text(b.array[b.used-n : b.used])
}

// Copy returns a copy of s.
func (b *Block) Copy(s string) string { return b.keep(copy(b.room(len(s)), s)) }

// Int returns n as text.
func (b *Block) Int(n int64) string {
	return b.keep(len(strconv.AppendInt(b.room(intTextSize(n))[:0], n, 10)))
}

func intTextSize(n int64) int { return newTag(numeric, intSize(n)).textSize(0) }
