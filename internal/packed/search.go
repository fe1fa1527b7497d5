package packed

import "github.com/cinnabar/cinnabar/internal/arena"

// Search returns the first of the rows from from up to to whose only item is s,
// or the last if backward, or -1. It encodes s once, and decodes nothing.
func (p Page) Search(s string, from, to int, backward bool) int {
	if from >= to {
		return -1
	}
	item := Text(s)
	item.encodeFor(p.stem())
	want, payload := item.tag, s
	if want.kind() != verbatim {
		var buffer [maxCoded]byte
		item.write(buffer[:want.size()])
		payload = arena.Text(buffer[:want.size()])
	}
	matches := func(t tag, at int) bool {
		// Items often start alike, so their last bytes tell them apart soonest.
		last := len(payload) - 1
		return t == want && (last < 0 || p[at+last] == payload[last] && string(p[at:at+last]) == payload[:last])
	}
	var c Cursor
	if backward {
		c.Seek(p, to, 0)
		for row, at, tagAt := to-1, c.at, c.tag-c.tagLen; row >= from; row, tagAt = row-1, tagAt-c.tagLen {
			t := readTag(p[tagAt:], c.tagLen)
			if at -= t.size(); matches(t, at) {
				return row
			}
		}
		return -1
	}
	c.Seek(p, from, 0)
	for row, at, tagAt := from, c.at, c.tag; row < to; row, tagAt = row+1, tagAt+c.tagLen {
		t := readTag(p[tagAt:], c.tagLen)
		if matches(t, at) {
			return row
		}
		at += t.size()
	}
	return -1
}
