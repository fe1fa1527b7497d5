package packed

import "slices"

// An array of up to keptCap bytes never shrinks, since it may be a scratch one.
const keptCap = 1 << 10

// Load makes p a copy of data, in its own array if that has room.
func (p *Page) Load(data []byte) { *p = append((*p)[:0], data...) }

// Clone returns a copy with no spare room.
func (p Page) Clone() Page { return append(Page(nil), p...) }

// Tight returns p, or a copy if that takes less room and is too long for a key's record.
func (p Page) Tight() Page {
	if cap(p) > keptCap/2 && len(p) < cap(p) {
		return p.Clone()
	}
	return p
}

// Insert adds rows of one item, the first of which becomes the given row. If they are
// a page's first, it codes long text too, until [Page.Loosened].
func (p *Page) Insert(row int, items ...Item) {
	if len(items) > 0 {
		p.insert(row, 1|denseFlag, items)
	}
}

// InsertLoose is Insert, but a page that it starts is as [Page.Loosened] would leave it.
func (p *Page) InsertLoose(row int, items ...Item) { p.insert(row, 1, items) }

// InsertKeyed adds a row of items, by the first of which [Page.Find] finds it. That must be a [Text].
func (p *Page) InsertKeyed(row int, items ...Item) { p.insert(row, byte(len(items))|markedFlag, items) }

// AppendKeyed is InsertKeyed at the end, for many rows of the given width.
func (p *Page) AppendKeyed(width int, items ...Item) {
	if len(items) > 0 {
		p.insert(p.Len(), byte(width)|markedFlag, items)
	}
}

// Loosened returns p, which is not keyed, with its long text verbatim, for a compressor to find what repeats.
func (p Page) Loosened() Page {
	tags, marks := p.columns()
	longestShort := newTag(ascii, maxShort-maxShort/8)
	if p.longestCoded() == maxShort || !p.HasLong() && tag(slices.Max(p[tags:marks])) <= longestShort {
		return p
	}
	var c Cursor
	var block Block
	items, size := make([]Item, p.Len()), p.TextSize(0, p.Len())
	block.Grow(size)
	c.Seek(p, 0, 0)
	for i := range items {
		items[i] = Text(c.Read(&block))
	}
	loose := make(Page, 0, size+2*len(items)+maxStem+trailerLen)
	loose.insert(0, 1, items)
	return loose
}

// AppendKeys is AppendKeyed for rows of one item.
func (p *Page) AppendKeys(keys []string) {
	var buffer [24]Item
	size := 0
	for _, key := range keys {
		size += len(key) + 2
	}
	Reserve(p, size)
	for batch := range slices.Chunk(keys, len(buffer)) {
		for i, key := range batch {
			buffer[i] = Text(key)
		}
		p.AppendKeyed(1, buffer[:len(batch)]...)
	}
}

// start gives an empty page its stem and trailer.
func (p *Page) start(shape byte, items []Item) {
	stem := items[0].stem()
	if stem == "" && shape&widthMask > 1 {
		stem = items[1].stem()
	}
	if !items[0].isText && items[0].tag.size() <= 2 {
		shape &^= markedFlag
	}
	*p = append(append(*p, stem...), byte(len(stem)), shape, 0, 0)
}

func (p *Page) insert(row int, shape byte, items []Item) {
	if len(*p) == 0 {
		p.start(shape, items)
	}
	size, widest := 0, tag(0)
	for i := range items {
		items[i].encodeFor(*p)
		size, widest = size+items[i].tag.size(), widest|items[i].tag
	}
	if widest > 0xff {
		p.widenFor(widest)
	}
	page, width, rows := *p, int(shape&widthMask), 1
	if len(items) > width {
		rows = len(items) / width
	}
	tags, marks := page.columns()
	tagLen, newMarks, total := page.tagLen(), 0, page.Len()+rows
	tagAt, opened := tags+row*width*tagLen, size+len(items)*tagLen
	at := page.payloadAt(tags, tagAt, marks, tagLen)
	if page.marked() {
		newMarks = rows
	}
	if page.Timed() {
		page.openDeadlines(page.deadlines()+row*deadlineLen, rows)
	}
	end := len(page)
	Reserve(&page, opened+newMarks)
	page = page[:end+opened+newMarks]

	// The columns open from the last to the first, so that no byte moves twice.
	if newMarks > 0 {
		copy(page[marks+row+opened+rows:], page[marks+row:end])
		end = marks + row
		for i := range rows {
			page[end+opened+i] = mark(items[i*width].text)
		}
	}
	copy(page[tagAt+opened:], page[tagAt:end])
	copy(page[at+size:], page[at:tagAt])
	tagAt += size
	for i := range items {
		it := &items[i]
		writeTag(page[tagAt:], tagLen, it.tag)
		it.write(page[at : at+it.tag.size()])
		at, tagAt = at+it.tag.size(), tagAt+tagLen
	}
	page.setLen(total)
	*p = page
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
	if item.encodeFor(*p); item.tag > 0xff {
		p.widenFor(item.tag)
	}
	var c Cursor
	c.Seek(*p, row, column)
	old := c.current()
	writeTag((*p)[c.tag:], c.tagLen, item.tag)
	item.write(Splice(p, c.at, old.size(), item.tag.size()))
	Trim(p)
}

// Delete removes the rows from from up to to.
func (p *Page) Delete(from, to int) {
	page, rows := *p, p.Len()-(to-from)
	if rows == 0 {
		*p = page[:0]
		Trim(p)
		return
	}
	tags, marks := page.columns()
	tagLen := page.tagLen()
	tagFrom, tagTo := tags+from*page.Width()*tagLen, tags+to*page.Width()*tagLen
	at := page.payloadAt(tags, tagFrom, marks, tagLen)
	marked, timed := page.marked(), page.Timed()
	if timed {
		Splice(&page, page.deadlines()+from*deadlineLen, (to-from)*deadlineLen, 0)
	}
	if at += copy(page[at:], page[at+page.payloadSize(tagFrom, tagTo, tagLen):tagFrom]); marked {
		at += copy(page[at:], page[tagTo:marks+from])
		tagTo = marks + to
	}
	*p = page[:at+copy(page[at:], page[tagTo:])]
	if p.setLen(rows); timed {
		p.dropIdleDeadlines()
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
	var c Cursor
	c.Seek(*p, low, 0)
	lowAt, lowTag := c.at, c.tag
	c.Skip((middle - low) * p.Width())
	middleAt, middleTag := c.at, c.tag
	c.Skip((high - middle) * p.Width())
	rotate((*p)[lowAt:c.at], middleAt-lowAt)
	rotate((*p)[lowTag:c.tag], middleTag-lowTag)
	if _, marks := p.columns(); p.marked() {
		rotate((*p)[marks+low:marks+high], middle-low)
	}
	if p.Timed() {
		rotate((*p)[p.deadlines():][low*deadlineLen:high*deadlineLen], (middle-low)*deadlineLen)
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
