package value

import (
	"encoding/binary"
	"math/bits"
	"strconv"

	"github.com/bits-and-blooms/bitset"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/number"
)

// String reads a string, whatever its form. The zero value is the empty string.
type String struct {
	text     string
	bits     *bitmap.Bitmap // if not nil, holds the bytes instead of text
	volatile bool           // text may be overwritten, so what is returned of it is copied
}

// StringOf returns a reader of a string, or of a missing key.
func StringOf(s Stored) String {
	switch v := s.Box.(type) {
	case *Text:
		return String{text: v.text}
	case *Bits:
		return v.String()
	case *Sketch:
		return String{text: arena.Text(v.bytes), volatile: true}
	}
	if s.Form == CounterForm {
		return String{text: strconv.FormatInt(s.Counter(), 10)}
	}
	return String{text: arena.Text(s.Inline), volatile: !s.Lent}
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
	if s.bits == nil && !s.volatile {
		return s.text
	}
	return s.Slice(0, s.Len())
}

// Peek is Text for bytes that are not kept past the next write.
func (s String) Peek() string {
	if s.bits == nil {
		return s.text
	}
	return s.Text()
}

// Equal reports whether s is text.
func (s String) Equal(text string) bool { return s.Len() == len(text) && s.Peek() == text }

// Slice returns the bytes from index from up to index to.
func (s String) Slice(from, to int) string {
	if s.bits == nil && !s.volatile {
		return s.text[from:to]
	}
	part := make([]byte, to-from)
	s.ReadAt(part, from)
	return arena.Text(part)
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
		if n, ok := number.ParseInt(s.Peek()); ok {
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
	if s.bits != nil && from < to {
		return s.bits.CountRange(from, to-1)
	}
	var words [pieceWords]uint64
	for from < to {
		piece, start := s.piece(&words, from, to)
		n += int64(piece.OnesBetween(uint(from-start), uint(min(to-start, 64*pieceWords))))
		from = start + 64*pieceWords
	}
	return n
}

// FindBit returns the first offset from from up to to whose bit is on.
func (s String) FindBit(on bool, from, to int64) (int64, bool) {
	if s.bits != nil && from < to {
		return s.bits.Pos(on, from, to-1)
	}
	var words [pieceWords]uint64
	for from < to {
		piece, start := s.piece(&words, from, to)
		var at uint
		var found bool
		if on {
			at, found = piece.NextSet(uint(from - start))
		} else {
			at, found = piece.NextClear(uint(from - start))
		}
		if found && start+int64(at) < to {
			return start + int64(at), true
		}
		from = start + 64*pieceWords
	}
	return 0, false
}

const pieceWords = 16

// piece returns the next words of text as a bitset, and the offset at which they start.
func (s String) piece(words *[pieceWords]uint64, from, to int64) (piece bitset.BitSet, start int64) {
	start = from &^ 63
	n := int(min((to-start+63)/64, pieceWords))
	var raw [8 * pieceWords]byte
	copy(raw[:8*n], s.text[start/8:])
	for i := range n {
		words[i] = bits.Reverse64(binary.BigEndian.Uint64(raw[8*i:]))
	}
	return *bitset.From(words[:n]), start
}
