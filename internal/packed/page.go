// Package packed keeps rows of short items in one byte array, with no pointers.
//
// A page is laid out as
//
//	payloads | tags | marks | stem | trailer
//
// Each item has a payload and a tag, which gives the payload's kind and size.
// The tags lie together, so that finding an item takes a sum of them, eight at a
// time, and not a walk. A keyed page has a mark for each row: a byte of the hash
// of its first item. The stem is a prefix that the page's names share.
//
// Pages are edited in place, so whatever is read from one is a copy.
package packed

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/cinnabar/cinnabar/internal/arena"
)

// MaxRows is the most rows that a page can have.
const MaxRows = 1<<16 - 1

// The trailer is the length of the stem, a byte for the shape, and the number of rows.
const (
	trailerLen = 4
	widthMask  = 0x0f // the items in a row
	keyedFlag  = 0x10
	tagShift   = 5 // a tag takes 1<<(shape>>tagShift) bytes
)

// An array of up to keptCap bytes never shrinks, since it may be a scratch one.
const keptCap = 1 << 10

var markSeed = maphash.MakeSeed()

func mark(key string) byte { return byte(maphash.String(markSeed, key)) }

// Page is rows of 1 to 15 items, all as wide as the first. One of length 0 is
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
func (p Page) keyed() bool  { return p[len(p)-3]&keyedFlag != 0 }
func (p Page) tagLen() int  { return 1 << (p[len(p)-3] >> tagShift) }
func (p Page) stem() []byte { return p[len(p)-trailerLen-p.stemLen() : len(p)-trailerLen] }

// columns returns where the tags and the marks start.
func (p Page) columns() (tags, marks int) {
	rows, marks := p.Len(), len(p)-trailerLen-p.stemLen()
	if p.keyed() {
		marks -= rows
	}
	return marks - rows*p.Width()*p.tagLen(), marks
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

func writeTag(b []byte, tagLen int, t tag) { putLow(b[:tagLen], uint64(t)) }

// payloadSize adds up the sizes in tags.
func payloadSize(tags []byte, tagLen int) (size int) {
	const sizeBits, evenBytes = 0x3f3f_3f3f_3f3f_3f3f, 0x00ff_00ff_00ff_00ff
	for ; tagLen == 1 && len(tags) >= 8; tags = tags[8:] {
		sizes := binary.LittleEndian.Uint64(tags) >> kindBits & sizeBits
		size += int((sizes + sizes>>8) & evenBytes * 0x0001_0001_0001_0001 >> 48)
	}
	for ; len(tags) > 0; tags = tags[tagLen:] {
		size += readTag(tags, tagLen).size()
	}
	return size
}

// Seek returns a cursor on an item, or at the end for row Len.
func (p Page) Seek(row, column int) Cursor {
	if len(p) == 0 {
		return Cursor{}
	}
	tags, marks := p.columns()
	tagLen := p.tagLen()
	at := tags + (row*p.Width()+column)*tagLen
	if at-tags <= marks-at {
		return Cursor{p, payloadSize(p[tags:at], tagLen), at, tagLen}
	}
	return Cursor{p, tags - payloadSize(p[at:marks], tagLen), at, tagLen}
}

// Find returns the row of a keyed page that starts with key, or -1.
func (p Page) Find(key string) int {
	row, _ := p.Lookup(key)
	return row
}

// Lookup is Find, and also returns a cursor on the key.
func (p Page) Lookup(key string) (row int, c Cursor) {
	if len(p) == 0 {
		return -1, c
	}
	_, at := p.columns()
	marks, want := p[at:at+p.Len()], mark(key)
	for ; ; row++ {
		skipped := bytes.IndexByte(marks[row:], want)
		if skipped < 0 {
			return -1, c
		}
		row += skipped
		if c = p.Seek(row, 0); c.Equal(key) {
			return row, c
		}
	}
}

// TextSize returns a bound on the length of the text of the rows from from up to to.
func (p Page) TextSize(from, to int) (size int) {
	if from >= to {
		return 0
	}
	tags, _ := p.columns()
	tagLen, stemLen := p.tagLen(), p.stemLen()
	for b := p[tags+from*p.Width()*tagLen : tags+to*p.Width()*tagLen]; len(b) > 0; b = b[tagLen:] {
		size += readTag(b, tagLen).textSize(stemLen)
	}
	return size
}

// Load makes p a copy of data, in its own array if that has room.
func (p *Page) Load(data []byte) { *p = append((*p)[:0], data...) }

// Clone returns a copy with no spare room.
func (p Page) Clone() Page { return append(Page(nil), p...) }

// Insert adds a row of items, which becomes the given row.
func (p *Page) Insert(row int, items ...Item) { p.insert(row, byte(len(items)), items) }

// InsertKeyed is Insert for a page whose rows [Page.Find] finds by their first
// item, which must be a [Text].
func (p *Page) InsertKeyed(row int, items ...Item) {
	p.insert(row, byte(len(items))|keyedFlag, items)
}

// InsertEach is Insert for many rows of one item.
func (p *Page) InsertEach(row int, items ...Item) {
	if len(items) > 0 {
		p.insert(row, 1, items)
	}
}

func (p *Page) insert(row int, shape byte, items []Item) {
	if len(*p) == 0 {
		stem := items[0].stem()
		*p = append(append(*p, stem...), byte(len(stem)), shape, 0, 0)
	}
	var buffer [24]tag
	tags, size, stem := buffer[:0], 0, arena.Text(p.stem())
	var widest tag
	for i := range items {
		t := items[i].tagIn(stem)
		tags, size, widest = append(tags, t), size+t.size(), widest|t
	}
	p.widenFor(widest)
	c, rows := p.Seek(row, 0), p.Len()+len(items)/int(shape&widthMask)
	_, marks := p.columns()
	Reserve(p, size+len(tags)*c.tagLen+int(shape/keyedFlag))
	if p.keyed() {
		Splice(p, marks+row, 0, 1)[0] = mark(items[0].text)
	}
	room := Splice(p, c.tag, 0, len(tags)*c.tagLen)
	for i, t := range tags {
		writeTag(room[i*c.tagLen:], c.tagLen, t)
	}
	room = Splice(p, c.at, 0, size)
	for i, t := range tags {
		items[i].write(room[:t.size()], t, len(stem))
		room = room[t.size():]
	}
	p.setLen(rows)
}

// widenFor makes the tags long enough for t.
func (p *Page) widenFor(t tag) {
	for tagLen := p.tagLen(); uint64(t)>>(8*tagLen) != 0; tagLen *= 2 {
		tags, marks := p.columns()
		Splice(p, marks, 0, marks-tags)
		column := (*p)[tags:]
		for at := marks - tags - tagLen; at >= 0; at -= tagLen {
			writeTag(column[2*at:], 2*tagLen, readTag(column[at:], tagLen))
		}
		(*p)[len(*p)-3] += 1 << tagShift
	}
}

// Set replaces an item that is not a key.
func (p *Page) Set(row, column int, item Item) {
	t := item.tagIn(arena.Text(p.stem()))
	p.widenFor(t)
	c, stemLen := p.Seek(row, column), p.stemLen()
	old := c.current()
	writeTag((*p)[c.tag:], c.tagLen, t)
	item.write(Splice(p, c.at, old.size(), t.size()), t, stemLen)
	Trim(p)
}

// Delete removes the rows from from up to to.
func (p *Page) Delete(from, to int) {
	if rows := p.Len() - (to - from); rows == 0 {
		*p = (*p)[:0]
	} else {
		c := p.Seek(from, 0)
		tags := (*p)[c.tag:][:(to-from)*p.Width()*c.tagLen]
		size := payloadSize(tags, c.tagLen)
		if _, marks := p.columns(); p.keyed() {
			Splice(p, marks+from, to-from, 0)
		}
		Splice(p, c.tag, len(tags), 0)
		Splice(p, c.at, size, 0)
		p.setLen(rows)
	}
	Trim(p)
}

// Move takes out the row from, and puts it back as the row to.
func (p *Page) Move(from, to int) {
	if from == to {
		return
	}
	// Either way, the rows from low up to middle change places with those up to high.
	low, middle, high := from, from+1, to+1
	if to < from {
		low, middle, high = to, from, from+1
	}
	a := p.Seek(low, 0)
	b := a
	b.Skip((middle - low) * p.Width())
	c := b
	c.Skip((high - middle) * p.Width())
	rotate((*p)[a.at:c.at], b.at-a.at)
	rotate((*p)[a.tag:c.tag], b.tag-a.tag)
	if _, marks := p.columns(); p.keyed() {
		rotate((*p)[marks+low:marks+high], middle-low)
	}
}

// rotate moves the first n bytes of b to its end.
func rotate(b []byte, n int) {
	var buffer [96]byte
	if n <= len(b)-n {
		head := append(buffer[:0], b[:n]...)
		copy(b[copy(b, b[n:]):], head)
		return
	}
	tail := append(buffer[:0], b[n:]...)
	copy(b[len(tail):], b[:n])
	copy(b, tail)
}

// Reserve gives *b room for n more bytes, and no more than the allocator's rounding adds.
func Reserve[B ~[]byte](b *B, n int) {
	if len(*b)+n > cap(*b) {
		*b = append(slices.Grow(B(nil), len(*b)+n), *b...)
	}
}

// Splice replaces the old bytes at an offset of *b with n others, and returns those to be filled.
func Splice[B ~[]byte](b *B, at, old, n int) []byte {
	if n != old {
		Reserve(b, n-old)
		tail := (*b)[at+old:]
		*b = (*b)[:at+n+len(tail)]
		copy((*b)[at+n:], tail)
	}
	return (*b)[at : at+n]
}

// Trim moves *b to a smaller array if it fills too little of its own.
func Trim[B ~[]byte](b *B) {
	if cap(*b) > keptCap && len(*b) < cap(*b)-cap(*b)/5 {
		*b = append(B(nil), *b...)
	}
}
