package value

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/packed"
)

// A page closes where a node of Redis's does, so that trimming by whole pages
// keeps about as much.
const (
	streamPageEntries = 100
	streamPageBytes   = 4096
)

// MaxStreamFields is the most fields that an entry may have: all that fit one page.
const MaxStreamFields = packed.MaxRows / 2

// StreamField is any package's type for a field of an entry.
type StreamField interface{ ~struct{ Name, Value string } }

type streamField = struct{ Name, Value string }

// A streamPage is a run of entries. It is never empty.
type streamPage struct {
	base StreamID // of the entry that opened it, which may have gone

	// heads has three varints for each entry: its milliseconds after base, its
	// sequence number, and how many fields it has, or 0 if they have the page's names.
	heads []byte
	// items has the page's names, and then each entry's values, or its names and values in turn.
	items packed.Page

	// shortcuts are places from which a search can go on: the start of every
	// 16th entry, and last that of the newest. A removal may shift them.
	shortcuts [streamPageEntries/shortcutGap + 1]shortcut

	count, names, fields int32  // of entries, of its own names, and of all the entries' fields
	ordinal              int64  // the stream's count of appends when it opened
	epoch                uint64 // the stream's when it was made; a page of an earlier one is shared
}

// A streamPos is a place between the entries of a page.
type streamPos struct {
	index  int // entries before it
	fields int // of those entries
	head   int // offset in heads
	row    int // in items
}

const shortcutGap = 16

// A shortcut is a streamPos in less room.
type shortcut struct{ index, fields, head, row uint16 }

func (at streamPos) shortcut() shortcut {
	return shortcut{uint16(at.index), uint16(at.fields), uint16(at.head), uint16(at.row)}
}

func (s shortcut) pos() streamPos {
	return streamPos{int(s.index), int(s.fields), int(s.head), int(s.row)}
}

// newStreamPage makes room for as much as the page before holds, if there is one.
func newStreamPage[F StreamField](before *streamPage, base StreamID, fields []F) *streamPage {
	p := &streamPage{base: base, names: int32(len(fields))}
	if before != nil {
		packed.Reserve(&p.heads, len(before.heads))
		packed.Reserve(&p.items, min(len(before.items), streamPageBytes))
	}
	var few [8]packed.Item
	names := few[:0]
	for _, f := range fields {
		names = append(names, packed.Text(streamField(f).Name))
	}
	p.items.Insert(0, names...)
	return p
}

func (p *streamPage) size() int {
	const treeSlot = 56 // in nodes that ascending ids leave half full
	return TextSize(int(unsafe.Sizeof(*p))) + treeSlot + cap(p.heads) + cap(p.items)
}

func (p *streamPage) clone(epoch uint64) *streamPage {
	c := *p
	c.heads, c.items, c.epoch = slices.Clone(p.heads), p.items.Clone(), epoch
	return &c
}

func (p *streamPage) start() streamPos { return streamPos{row: int(p.names)} }

func (p *streamPage) end() streamPos {
	return streamPos{int(p.count), int(p.fields), len(p.heads), p.items.Len()}
}

// step moves at over an entry, and returns its id and whether it has its own names.
func (p *streamPage) step(at *streamPos) (id StreamID, named bool) {
	var fields uint64
	id.Millis, at.head = headNumber(p.heads, at.head)
	id.Seq, at.head = headNumber(p.heads, at.head)
	fields, at.head = headNumber(p.heads, at.head)
	id.Millis += p.base.Millis
	at.index++
	if fields == 0 {
		at.fields, at.row = at.fields+int(p.names), at.row+int(p.names)
	} else {
		at.fields, at.row = at.fields+int(fields), at.row+2*int(fields)
	}
	return id, fields > 0
}

// headNumber is binary.Uvarint without the checks, which makes it inline.
func headNumber(b []byte, at int) (n uint64, next int) {
	for shift := uint(0); ; shift += 7 {
		c := b[at]
		at++
		if n |= uint64(c&0x7f) << (shift & 63); c < 0x80 {
			return n, at
		}
	}
}

func (p *streamPage) idAt(at streamPos) StreamID {
	id, _ := p.step(&at)
	return id
}

func (p *streamPage) topID() StreamID { return p.idAt(p.pass(p.start(), MaxStreamID, int(p.count)-1)) }

// pass returns the place after the entries from at on that are no later than
// through, or after the first limit of them.
func (p *streamPage) pass(at streamPos, through StreamID, limit int) streamPos {
	stop := at.index + min(limit, int(p.count)-at.index)
	for i := len(p.shortcuts) - 1; i >= 0 && stop > at.index+1; i-- {
		if s := p.shortcuts[i]; at.index < int(s.index) && int(s.index) <= min(stop, int(p.count)-1) && !through.Less(p.idAt(s.pos())) {
			at = s.pos()
		}
	}
	for next := at; at.index < stop; at = next {
		if id, _ := p.step(&next); through.Less(id) {
			break
		}
	}
	return at
}

// seek returns the place before the first entry that is id or later.
func (p *streamPage) seek(id StreamID) streamPos {
	if !p.base.Less(id) {
		return p.start()
	}
	return p.pass(p.start(), id.Prev(), streamPageEntries)
}

func appendEntry[F StreamField](p *streamPage, id StreamID, fields []F) {
	own := 0
	if !hasNames(p, fields) {
		own = len(fields)
	}
	var few [8]packed.Item
	items := few[:0]
	for _, f := range fields {
		if own > 0 {
			items = append(items, packed.Text(streamField(f).Name))
		}
		items = append(items, packed.Text(streamField(f).Value))
	}
	end := p.end()
	if p.shortcuts[len(p.shortcuts)-1] = end.shortcut(); p.count > 0 && p.count%shortcutGap == 0 {
		p.shortcuts[p.count/shortcutGap-1] = end.shortcut()
	}
	p.items.Insert(end.row, items...)
	p.heads = binary.AppendUvarint(p.heads, id.Millis-p.base.Millis)
	p.heads = binary.AppendUvarint(p.heads, id.Seq)
	p.heads = binary.AppendUvarint(p.heads, uint64(own))
	p.count, p.fields = p.count+1, p.fields+int32(len(fields))
}

func hasNames[F StreamField](p *streamPage, fields []F) bool {
	if len(fields) != int(p.names) {
		return false
	}
	var c packed.Cursor
	c.Seek(p.items, 0, 0)
	for _, f := range fields {
		if !c.Equal(streamField(f).Name) {
			return false
		}
		c.Next()
	}
	return true
}

// A streamRun is some adjacent entries of a page.
type streamRun struct {
	page     *streamPage
	from, to streamPos
}

func (r streamRun) len() int { return r.to.index - r.from.index }

func (p *streamPage) all() streamRun {
	return streamRun{p, p.start(), p.end()}
}

// remove takes the entries between two places out of p.
func (p *streamPage) remove(from, to streamPos) {
	p.heads = slices.Delete(p.heads, from.head, to.head)
	p.items.Delete(from.row, to.row)
	p.count, p.fields = p.count-int32(to.index-from.index), p.fields-int32(to.fields-from.fields)
	for i, s := range p.shortcuts {
		if at := s.pos(); at.index > to.index {
			p.shortcuts[i] = streamPos{at.index - to.index + from.index, at.fields - to.fields + from.fields, at.head - to.head + from.head, at.row - to.row + from.row}.shortcut()
		} else if at.index > from.index {
			p.shortcuts[i] = from.shortcut()
		}
	}
}

// readRun appends the fields of r's entries to fields, and calls each with every entry's part of them.
func readRun[F StreamField](r streamRun, fields []F, text *packed.Block, each func(StreamID, []F)) []F {
	var few [8]string
	p, names := r.page, few[:0]
	var c packed.Cursor
	c.Seek(p.items, 0, 0)
	for range p.names {
		names = append(names, c.Read(text))
	}
	c.Skip(r.from.row - int(p.names))
	at := r.from
	for at.index < r.to.index {
		first, before := len(fields), at.fields
		id, named := p.step(&at)
		for i := range at.fields - before {
			if named {
				fields = append(fields, F{c.Read(text), c.Read(text)})
			} else {
				fields = append(fields, F{names[i], c.Read(text)})
			}
		}
		each(id, fields[first:len(fields):len(fields)])
	}
	return fields
}
