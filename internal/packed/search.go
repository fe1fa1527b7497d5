package packed

import (
	"bytes"

	"github.com/cinnabar/cinnabar/internal/arena"
)

// Find returns the row of a keyed page that starts with key, or -1.
func (p Page) Find(key string) int {
	var c Cursor
	return c.Find(p, key)
}

// Find is [Page.Find], and puts c on the key.
func (c *Cursor) Find(p Page, key string) (row int) {
	if len(p) == 0 {
		return -1
	} else if !p.marked() {
		return c.search(p, key, 0, p.Len(), false)
	}
	tags, marks := p.columns()
	c.page, c.tagLen = p, p.tagLen()
	for end, want := marks+p.Len(), mark(key); ; row++ {
		skipped := bytes.IndexByte(p[marks+row:end], want)
		if skipped < 0 {
			return -1
		}
		row += skipped
		c.tag = tags + row*p.Width()*c.tagLen
		if c.at = p.payloadAt(tags, c.tag, marks, c.tagLen); c.Equal(key) {
			return row
		}
	}
}

// Search returns the first of the rows from from up to to that starts with s,
// or the last if backward, or -1. It encodes s once, and decodes nothing.
func (p Page) Search(s string, from, to int, backward bool) int {
	if from >= to {
		return -1
	}
	var c Cursor
	return c.search(p, s, from, to, backward)
}

func (c *Cursor) search(p Page, s string, from, to int, backward bool) int {
	item := Text(s)
	item.encodeFor(p)
	want, payload := item.tag, s
	if want.kind() != verbatim {
		room := append(make([]byte, 0, 2*maxShort), make([]byte, want.size())...)
		item.write(room)
		payload = arena.Text(room)
	}
	matches := func(t tag, at int) bool {
		// Items often start alike, so their last bytes tell them apart soonest.
		last := len(payload) - 1
		return t == want && (last < 0 || p[at+last] == payload[last] && string(p[at:at+last]) == payload[:last])
	}
	width := p.Width()
	if backward {
		c.Seek(p, to, 0)
		for i, at, tagAt := to*width-1, c.at, c.tag-c.tagLen; i >= from*width; i, tagAt = i-1, tagAt-c.tagLen {
			t := readTag(p[tagAt:], c.tagLen)
			if at -= t.size(); matches(t, at) && i%width == 0 {
				return i / width
			}
		}
		return -1
	}
	c.Seek(p, from, 0)
	for i, at, tagAt := from*width, c.at, c.tag; i < to*width; i, tagAt = i+1, tagAt+c.tagLen {
		t := readTag(p[tagAt:], c.tagLen)
		if matches(t, at) && i%width == 0 {
			c.at, c.tag = at, tagAt
			return i / width
		}
		at += t.size()
	}
	return -1
}
