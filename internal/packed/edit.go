package packed

import (
	"slices"

	"github.com/cinnabar/cinnabar/internal/arena"
)

// An array of up to keptCap bytes never shrinks, since it may be a scratch one.
const keptCap = 1 << 10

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

// AppendKeys is InsertKeyed at the end, for many rows of one item.
func (p *Page) AppendKeys(keys []string) {
	var buffer [24]Item
	for batch := range slices.Chunk(keys, len(buffer)) {
		for i, key := range batch {
			buffer[i] = Text(key)
		}
		p.insert(p.Len(), 1|keyedFlag, buffer[:len(batch)])
	}
}

func (p *Page) insert(row int, shape byte, items []Item) {
	if len(*p) == 0 {
		stem := items[0].stem()
		if stem == "" && shape&widthMask > 1 {
			stem = items[1].stem()
		}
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
	c, rows := p.Seek(row, 0), 1
	if p.Width() == 1 {
		rows = len(items)
	}
	_, marks := p.columns()
	Reserve(p, size+len(tags)*c.tagLen+rows*int(shape/keyedFlag))
	if p.keyed() {
		room := Splice(p, marks+row, 0, rows)
		for i := range room {
			room[i] = mark(items[i].text)
		}
	}
	room := Splice(p, c.tag, 0, len(tags)*c.tagLen)
	for i, t := range tags {
		writeTag(room[i*c.tagLen:], c.tagLen, t)
	}
	room = Splice(p, c.at, 0, size)
	stem = arena.Text(p.stem()) // it has moved
	for i, t := range tags {
		items[i].write(room[:t.size()], t, stem)
		room = room[t.size():]
	}
	p.setLen(p.Len() + rows)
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
	c := p.Seek(row, column)
	old := c.current()
	writeTag((*p)[c.tag:], c.tagLen, t)
	room := Splice(p, c.at, old.size(), t.size())
	item.write(room, t, arena.Text(p.stem()))
	Trim(p)
}

// Delete removes the rows from from up to to.
func (p *Page) Delete(from, to int) {
	if rows := p.Len() - (to - from); rows == 0 {
		*p = (*p)[:0]
	} else {
		c := p.Seek(from, 0)
		tags := (to - from) * p.Width() * c.tagLen
		size := p.payloadSize(c.tag, c.tag+tags, c.tagLen)
		if _, marks := p.columns(); p.keyed() {
			Splice(p, marks+from, to-from, 0)
		}
		Splice(p, c.tag, tags, 0)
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
