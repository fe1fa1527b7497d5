// Package packed keeps rows of short items in one byte array, with no pointers.
//
// A page is laid out as
//
//	payloads | tags | marks | deadlines | stem | trailer
//
// Each item has a payload and a tag, which gives the payload's kind and size.
// The tags lie together, so that finding an item takes a sum of them, eight at a
// time, and not a walk. A keyed page has a mark for each row, a byte of the hash
// of its first item, unless it starts with a key so short that the marks would be a
// large part of it. The stem is a prefix that the page's names share.
//
// Pages are edited in place, so whatever is read from one is a copy.
package packed

import (
	"bytes"
	"encoding/binary"

	"github.com/cinnabar/cinnabar/internal/table"
)

// MaxRows is the most rows that a page can have.
const MaxRows = 1<<16 - 1

// The trailer is the length of the stem, a byte for the shape, and the number of rows.
const (
	trailerLen = 4
	widthMask  = 0x03 // the items in a row
	markedFlag = 0x04
	timedFlag  = 0x08
	denseFlag  = 0x10 // long text is coded too
	tagShift   = 5    // a tag takes 1<<(shape>>tagShift) bytes
)

var markSeed = table.NewSeed()

func mark(key string) byte { return byte(markSeed.Hash(key)) }

// Page is rows of 1 to 3 items, all as wide as the first. One of length 0 is
// empty. Its bytes mean nothing to another process.
type Page []byte

// Len returns the number of rows.
func (p Page) Len() int {
	if len(p) == 0 {
		return 0
	}
	return int(binary.LittleEndian.Uint16(p[len(p)-2:]))
}

func (p Page) setLen(rows int) {
	if rows > MaxRows {
		panic("packed: too many rows")
	}
	binary.LittleEndian.PutUint16(p[len(p)-2:], uint16(rows))
}

// Width returns the number of items in a row of a page that has rows.
func (p Page) Width() int { return int(p[len(p)-3] & widthMask) }

// HasLong reports whether p has held an item of more than 63 bytes, after packing.
func (p Page) HasLong() bool { return len(p) > 0 && p.tagLen() > 1 }

// These are for a page that has a trailer.

func (p Page) stemLen() int { return int(p[len(p)-4]) }
func (p Page) marked() bool { return p[len(p)-3]&markedFlag != 0 }
func (p Page) tagLen() int  { return 1 << (p[len(p)-3] >> tagShift) }
func (p Page) stem() []byte { return p[len(p)-trailerLen-p.stemLen() : len(p)-trailerLen] }

// longestCoded returns the length past which text is verbatim.
func (p Page) longestCoded() int {
	if p[len(p)-3]&denseFlag != 0 {
		return maxDense
	}
	return maxShort
}

// columns returns where the tags and the marks start.
func (p Page) columns() (tags, marks int) {
	trailer := int(binary.LittleEndian.Uint32(p[len(p)-trailerLen:]))
	rows, shape := trailer>>16&MaxRows, trailer>>8
	marks = len(p) - trailerLen - trailer&0xff - rows*(shape&markedFlag/markedFlag+shape&timedFlag/timedFlag*deadlineLen)
	return marks - rows*(shape&widthMask)<<(shape>>tagShift&3), marks
}

func readTag(b []byte, tagLen int) tag {
	switch tagLen {
	case 1:
		return tag(b[0])
	case 2:
		return tag(binary.LittleEndian.Uint16(b))
	}
	return tag(binary.LittleEndian.Uint32(b))
}

func writeTag(b []byte, tagLen int, t tag) {
	if b[0] = byte(t); tagLen > 1 {
		putLow(b[:tagLen], uint64(t))
	}
}

// payloadSize adds up the sizes in the tags from the offset from up to to.
func (p Page) payloadSize(from, to, tagLen int) (size int) {
	if tagLen > 1 || from+(to-from)%32 < 32 {
		for ; tagLen == 2 && from+8 <= to; from += 8 {
			size += addPairs(binary.LittleEndian.Uint64(p[from:]) >> kindBits & 0x3fff_3fff_3fff_3fff)
		}
		for ; from < to; from += tagLen {
			size += readTag(p[from:], tagLen).size()
		}
		return size
	}
	// The sum starts with the odd tags, and masks the bytes before those, so that it need not branch.
	odd := (to - from) % 32
	size = addSizes((*[32]byte)(p[from+odd-32:]), (*[32]byte)(sizeMasks[odd:]))
	for from += odd; from < to; from += 32 {
		size += addSizes((*[32]byte)(p[from:]), (*[32]byte)(sizeMasks[32:]))
	}
	return size
}

// sizeMasks[n:] selects the sizes in the last n of 32 tags.
var sizeMasks = [64]byte(append(make([]byte, 32), bytes.Repeat([]byte{0xff &^ (1<<kindBits - 1)}, 32)...))

// addSizes can add four words of six-bit sizes before any byte overflows.
func addSizes(tags, mask *[32]byte) int {
	order := binary.LittleEndian
	return addBytes(order.Uint64(tags[:])&order.Uint64(mask[:])>>kindBits + order.Uint64(tags[8:])&order.Uint64(mask[8:])>>kindBits +
		order.Uint64(tags[16:])&order.Uint64(mask[16:])>>kindBits + order.Uint64(tags[24:])&order.Uint64(mask[24:])>>kindBits)
}

func addBytes(word uint64) int {
	const evenBytes = 0x00ff_00ff_00ff_00ff
	return addPairs(word&evenBytes + word>>8&evenBytes)
}

// addPairs adds up four 16-bit numbers, whose sum must be one too.
func addPairs(word uint64) int { return int(word * 0x0001_0001_0001_0001 >> 48) }

// Seek puts c on an item of p, or at the end for row Len.
func (c *Cursor) Seek(p Page, row, column int) {
	if c.page = p; len(p) > 0 {
		tags, marks := p.columns()
		c.tagLen = p.tagLen()
		c.tag = tags + (row*p.Width()+column)*c.tagLen
		c.at = p.payloadAt(tags, c.tag, marks, c.tagLen)
	}
}

// payloadAt returns where the payload of the tag at an offset starts, counting from the nearer end.
func (p Page) payloadAt(tags, at, marks, tagLen int) int {
	switch {
	case at == marks:
		return tags
	case at == tags:
		return 0
	case at-tags <= max(marks-at, 32):
		return p.payloadSize(tags, at, tagLen)
	}
	return tags - p.payloadSize(at, marks, tagLen)
}

// TextSize returns a bound on the length of the text of the rows from from up to to.
func (p Page) TextSize(from, to int) int {
	if from >= to {
		return 0
	}
	return p.textSize(from*p.Width(), to*p.Width(), 1)
}

// ColumnSize is TextSize for one item of each row.
func (p Page) ColumnSize(from, to, column int) int {
	if from >= to {
		return 0
	}
	return p.textSize(from*p.Width()+column, to*p.Width(), p.Width())
}

func (p Page) textSize(from, to, step int) (size int) {
	start, _ := p.columns()
	tagLen, stemLen := p.tagLen(), p.stemLen()
	if tagLen > 1 {
		for i := from; i < to; i += step {
			size += readTag(p[start+i*tagLen:], tagLen).textSize(stemLen)
		}
		return size
	}
	var sum uint64
	for i, tags := 0, p[start+from:start+to]; i < len(tags); i += step {
		sum += shortTextSizes[tags[i]]
	}
	return int(uint32(sum)) + int(sum>>32)*stemLen
}

// shortTextSizes has the size of each one-byte tag's text, below the number of stems that it takes.
var shortTextSizes = func() (table [256]uint64) {
	for t := range table {
		bare := tag(t).textSize(0)
		table[t] = uint64(tag(t).textSize(1)-bare)<<32 | uint64(max(bare, 0))
	}
	return table
}()
