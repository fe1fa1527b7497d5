package value

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/internal/number"
)

// String reads a string, whatever its form. The zero value is the empty string.
type String struct {
	text string
	bits *bitmap.Bitmap // if not nil, holds the bytes instead of text
}

// StringOf returns a reader of v, or of inline if v is nil.
func StringOf(inline string, v Value) String {
	switch v := v.(type) {
	case *Text:
		return String{text: v.text}
	case *Counter:
		return String{text: strconv.FormatInt(v.n, 10)}
	case *Bits:
		return String{bits: v.bits}
	}
	return String{text: inline}
}

// Len returns the length in bytes.
func (s String) Len() int {
	if s.bits != nil {
		return s.bits.ByteLen()
	}
	return len(s.text)
}

// Text returns all the bytes.
func (s String) Text() string {
	if s.bits == nil {
		return s.text
	}
	return s.Slice(0, s.Len())
}

// Equal reports whether s is text.
func (s String) Equal(text string) bool { return s.Len() == len(text) && s.Text() == text }

// Slice returns the bytes from index from up to index to.
func (s String) Slice(from, to int) string {
	if s.bits == nil {
		return s.text[from:to]
	}
	var small [64]byte
	if to-from <= len(small) {
		s.ReadAt(small[:to-from], from)
		return string(small[:to-from])
	}
	var b strings.Builder
	b.Grow(to - from)
	var buf [4096]byte
	for ; from < to; from += len(buf) {
		part := buf[:min(len(buf), to-from)]
		s.ReadAt(part, from)
		b.Write(part)
	}
	return b.String()
}

// ReadAt fills p from offset on. What lies past the end is left as it is.
func (s String) ReadAt(p []byte, offset int) {
	if s.bits != nil {
		_, _ = s.bits.ReadAt(p, int64(offset)) // fails only by ending
	} else if offset < len(s.text) {
		copy(p, s.text[offset:])
	}
}

// Int parses s as INCR does.
func (s String) Int() (int64, error) {
	if s.Len() <= len("-9223372036854775808") {
		if n, ok := number.ParseInt(s.Text()); ok {
			return n, nil
		}
	}
	return 0, number.ErrNotInteger
}

// IsBitmap reports whether Bitmap costs nothing.
func (s String) IsBitmap() bool { return s.bits != nil }

// Bitmap returns s as a bitmap, which is a new one unless s IsBitmap.
func (s String) Bitmap() *bitmap.Bitmap {
	if s.bits != nil {
		return s.bits
	}
	b, _ := bitmap.FromBytes(s.text) // no stored string is too large
	return b
}

// GetBit is [bitmap.Bitmap.GetBit].
func (s String) GetBit(offset uint32) bool {
	if s.bits != nil {
		return s.bits.GetBit(offset)
	}
	return int(offset/8) < len(s.text) && s.text[offset/8]&(0x80>>(offset%8)) != 0
}

// CountBits counts the set bits from offset from up to offset to.
func (s String) CountBits(from, to int64) (n int64) {
	if from == to {
		return 0
	}
	if s.bits != nil {
		return s.bits.CountRange(from, to-1)
	}
	first, last := from&^63, (to-1)&^63
	if n = int64(bits.OnesCount64(within(s.word(first), first, from, to))); first == last {
		return n
	}
	for middle := []byte(s.text[first>>3+8 : last>>3]); len(middle) >= 8; middle = middle[8:] {
		n += int64(bits.OnesCount64(binary.LittleEndian.Uint64(middle)))
	}
	return n + int64(bits.OnesCount64(within(s.word(last), last, from, to)))
}

// FindBit returns the first offset from from up to to whose bit is on.
func (s String) FindBit(on bool, from, to int64) (int64, bool) {
	if from == to {
		return 0, false
	}
	if s.bits != nil {
		return s.bits.Pos(on, from, to-1)
	}
	for at := from &^ 63; at < to; at += 64 {
		word := s.word(at)
		if !on {
			word = ^word
		}
		if word = within(word, at, from, to); word != 0 {
			return at + int64(bits.LeadingZeros64(word)), true
		}
	}
	return 0, false
}

// word returns the 64 bits of text from offset at, the first one highest.
func (s String) word(at int64) uint64 {
	rest := s.text[at>>3:]
	if len(rest) >= 8 {
		return binary.BigEndian.Uint64([]byte(rest[:8]))
	}
	var padded [8]byte
	copy(padded[:], rest)
	return binary.BigEndian.Uint64(padded[:])
}

// within clears the bits of the word at offset at that lie outside from..to.
func within(word uint64, at, from, to int64) uint64 {
	if at < from {
		word &= ^uint64(0) >> uint(from-at)
	}
	if to-at < 64 {
		word &^= ^uint64(0) >> uint(to-at)
	}
	return word
}
