package geo

import (
	"slices"

	"github.com/cinnabar/cinnabar/internal/ordered"
)

// A cursor is a position on a curve, good until the next write. It holds the
// rest of its page, which is empty only at the end of the curve.
type cursor struct {
	keys  []uint64
	items []item
	page  ordered.Pos[uint64, item]
}

// seek returns a cursor at the first item that does not sort before key and tie.
func (c *curve) seek(key, tie uint64) (at cursor) {
	if c.pages == nil {
		i := c.flatIndex(key, tie)
		return cursor{keys: c.keys[i:], items: c.items[i:]}
	}
	at.page, _ = c.pages.Find(key, tie)
	at.keys, at.items = at.page.After()
	at.skip(0)
	return at
}

// advance moves a cursor forwards to the first item with at least the given key.
func (c *curve) advance(at *cursor, key uint64) {
	if n := len(at.keys); n == 0 || at.keys[n-1] < key {
		*at = c.seek(key, 0)
	} else if at.keys[0] < key {
		i, _ := slices.BinarySearch(at.keys, key)
		at.skip(i)
	}
}

// skip steps over n items of the page.
func (at *cursor) skip(n int) {
	at.keys, at.items = at.keys[n:], at.items[n:]
	if len(at.keys) == 0 && at.page.Valid() {
		at.page = at.page.NextPage()
		at.keys, at.items = at.page.After()
	}
}

// exceeds reports whether more than n items from the cursor on have keys up to last.
func (at cursor) exceeds(n int, last uint64) bool {
	for len(at.keys) > 0 && len(at.keys) <= n {
		n -= len(at.keys)
		at.skip(len(at.keys))
	}
	return len(at.keys) > 0 && at.keys[n] <= last
}

// isOn reports whether the item at the cursor is on the spot whose ties begin at start.
func (at *cursor) isOn(key, start uint64) bool {
	return len(at.keys) > 0 && at.keys[0] == key && spotStart(at.items[0].point) == start
}
