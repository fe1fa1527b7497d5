package value

import (
	"strconv"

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
func StringOf(s *Stored) String {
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
