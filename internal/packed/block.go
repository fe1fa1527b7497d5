package packed

import (
	"strconv"

	"github.com/cinnabar/cinnabar/internal/arena"
)

// A Block lets the strings of a result share a few allocations. The zero value is ready.
type Block struct {
	free []byte // of length 0
	next int    // the size of the next array
}

// Grow makes room for n bytes of text.
func (b *Block) Grow(n int) {
	if n > cap(b.free) {
		b.free, b.next = make([]byte, 0, n), 2*n
	}
}

// Expect is Grow for about n bytes that may never be needed.
func (b *Block) Expect(n int) { b.next = n }

// room returns an empty slice with room for n bytes.
func (b *Block) room(n int) []byte {
	if n > cap(b.free) {
		b.Grow(max(n, min(b.next, 4<<10)))
	}
	return b.free
}

// keep returns what was appended to room as a string.
func (b *Block) keep(text []byte) string {
	b.free = text[len(text):]
	return arena.Text(text)
}

// Copy returns a copy of s.
func (b *Block) Copy(s string) string { return b.keep(append(b.room(len(s)), s...)) }

// Int returns n as text.
func (b *Block) Int(n int64) string {
	return b.keep(strconv.AppendInt(b.room(intTextSize(n)), n, 10))
}

func intTextSize(n int64) int { return Int(n).tag.textSize(0) }
