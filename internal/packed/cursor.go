package packed

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/number"
)

// A Cursor is a place among a page's items, row after row. It holds until the page changes.
// It is too large to copy cheaply, so it is set in place.
type Cursor struct {
	page    Page
	at, tag int // the offsets of the item's payload and tag
	tagLen  int
}

func (c *Cursor) current() tag { return readTag(c.page[c.tag:], c.tagLen) }

// Next moves to the next item.
func (c *Cursor) Next() {
	c.at += c.current().size()
	c.tag += c.tagLen
}

// Prev moves to the item before.
func (c *Cursor) Prev() {
	c.tag -= c.tagLen
	c.at -= c.current().size()
}

// Skip moves on by n items, or back if n is negative.
func (c *Cursor) Skip(n int) {
	from := c.tag
	if c.tag += n * c.tagLen; n >= 0 {
		c.at += c.page.payloadSize(from, c.tag, c.tagLen)
	} else {
		c.at -= c.page.payloadSize(c.tag, from, c.tagLen)
	}
}

// integer reads a payload of up to 8 bytes.
func (c *Cursor) integer(size int) int64 {
	var word uint64
	if rest := c.page[c.at:]; len(rest) >= 8 {
		word = binary.LittleEndian.Uint64(rest)
	} else {
		for i, b := range rest {
			word |= uint64(b) << (8 * i & 63)
		}
	}
	spare := uint(64 - 8*size)
	return int64(word<<spare) >> spare
}

// Int returns the item if it is an integer, as [number.ParseInt] would have it.
func (c *Cursor) Int() (n int64, ok bool) {
	if t := c.current(); t.kind() == numeric && t.size() != uuidSize {
		return c.integer(t.size()), true
	}
	return 0, false
}

// Float returns an item that [Float] or [Int] made.
func (c *Cursor) Float() float64 {
	t := c.current()
	switch n := c.integer(t.size()); t.kind() {
	case numeric:
		return float64(n)
	case stemmed:
		return float64(n) / 1000
	default:
		return math.Float64frombits(uint64(n))
	}
}

// decode writes the text of the item, whose tag is t, where there is room for its textSize.
func (c *Cursor) decode(text []byte, t tag) (n int) {
	switch payload := c.page[c.at : c.at+t.size()]; {
	case t.kind() == stemmed:
		return unpackStemmed(text, c.page.stem(), payload)
	case t.kind() == ascii:
		return unpackASCII(text, payload)
	case t.kind() == verbatim:
		return copy(text, payload)
	case len(payload) == uuidSize:
		unpackUUID(text, payload)
		return uuidLen
	default:
		return len(strconv.AppendInt(text[:0], c.integer(len(payload)), 10))
	}
}

// Append appends the item's text to dst.
func (c *Cursor) Append(dst []byte) []byte {
	t := c.current()
	dst = slices.Grow(dst, t.textSize(c.page.stemLen()))
	return dst[:len(dst)+c.decode(dst[len(dst):cap(dst)], t)]
}

// view returns the item's text where it lies, or else decoded, into buffer if it fits.
func (c *Cursor) view(buffer *[maxShort]byte) []byte {
	t := c.current()
	if t.kind() == verbatim {
		return c.page[c.at:][:t.size()]
	} else if c.page.longestCoded() > maxShort && t.textSize(c.page.stemLen()) > maxShort {
		return c.Append(nil)
	}
	return buffer[:c.decode(buffer[:], t)]
}

// String returns the item's text.
func (c *Cursor) String() string {
	t := c.current()
	text := make([]byte, t.textSize(c.page.stemLen()))
	return arena.Text(text[:c.decode(text, t)])
}

// Read returns the item's text, with the bytes in b, and moves to the next item.
func (c *Cursor) Read(b *Block) string {
	t := c.current()
	n := c.decode(b.room(t.textSize(c.page.stemLen())), t)
	c.at, c.tag = c.at+t.size(), c.tag+c.tagLen
	return b.keep(n)
}

// Equal reports whether the item's text is s.
func (c *Cursor) Equal(s string) bool {
	switch t := c.current(); {
	case t.kind() == stemmed:
		return isStemmed(s, c.page.stem(), c.page[c.at:][:t.size()])
	case t.kind() == numeric && t.size() != uuidSize:
		n, ok := number.ParseInt(s)
		return ok && n == c.integer(t.size())
	}
	var buffer [maxShort]byte
	return string(c.view(&buffer)) == s
}

// Compare is [cmp.Compare] of the item's text and s.
func (c *Cursor) Compare(s string) int {
	var buffer [maxShort]byte
	return cmp.Compare(arena.Text(c.view(&buffer)), s)
}
