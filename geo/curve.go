package geo

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/cinnabar/cinnabar/internal/ordered"
	"github.com/cinnabar/cinnabar/internal/sphere"
)

// An item is a member's entry on the curve. It repeats the point, so that a
// search looks in the table only for the members that it returns.
type item struct {
	point   sphere.Point
	arrival uint32
	id      uint32
}

// tie orders the items of one leaf cell: those on one spot come together, so
// that a search can step over them all, and then by arrival.
func (it item) tie() uint64 { return spotStart(it.point) | uint64(it.arrival) }

// spotSize is the number of ties that belong to one spot.
const spotSize = 1 << 32

// spotStart returns the lowest tie of the items at p.
func spotStart(p sphere.Point) uint64 {
	hi, lo := bits.Mul64(math.Float64bits(p.Lng)^0x9e3779b97f4a7c15, math.Float64bits(p.Lat)^0xd1b54a32d192ed03)
	return (hi ^ lo) >> 1 &^ (spotSize - 1) // with the top bit clear, the next spot's start cannot overflow
}

type itemOwner struct{}

func (itemOwner) Tie(it item) uint64           { return it.tie() }
func (itemOwner) Moved([]item, ordered.PageID) {}

// A curve takes pages above flatMax items, and gives them up at flatAgain.
const (
	flatMax   = 64
	flatAgain = 24
)

// A curve holds items in order of key and tie: in two plain slices while they
// are few, and otherwise in pages.
type curve struct {
	keys  []uint64
	items []item
	pages *ordered.Seq[uint64, item, uint64]
}

func newPages() *ordered.Seq[uint64, item, uint64] {
	pages := new(ordered.Seq[uint64, item, uint64])
	pages.Init(itemOwner{})
	return pages
}

func (c *curve) clone() curve {
	if c.pages == nil {
		return curve{keys: slices.Clone(c.keys), items: slices.Clone(c.items)}
	}
	pages := newPages()
	pages.CopyFrom(c.pages)
	return curve{pages: pages}
}

// flatIndex returns the number of flat items that sort before key and tie.
func (c *curve) flatIndex(key, tie uint64) int {
	return sort.Search(len(c.keys), func(i int) bool {
		return c.keys[i] > key || c.keys[i] == key && c.items[i].tie() >= tie
	})
}

func (c *curve) insert(key uint64, it item) {
	if len(c.keys) == flatMax {
		pages := newPages()
		for i, key := range c.keys {
			pages.Insert(key, c.items[i])
		}
		*c = curve{pages: pages}
	}
	if c.pages != nil {
		c.pages.Insert(key, it)
		return
	}
	i := c.flatIndex(key, it.tie())
	c.keys, c.items = slices.Insert(c.keys, i, key), slices.Insert(c.items, i, it)
}

// remove takes out an item that is on the curve.
func (c *curve) remove(key, tie uint64) {
	if c.pages == nil {
		i := c.flatIndex(key, tie)
		c.keys, c.items = slices.Delete(c.keys, i, i+1), slices.Delete(c.items, i, i+1)
		if len(c.keys) < cap(c.keys)/4 {
			*c = c.clone()
		}
		return
	}
	pos, _ := c.pages.Find(key, tie)
	c.pages.Delete(pos, 1)
	if c.pages.Len() == flatAgain {
		var flat curve
		for at := c.seek(0, 0); len(at.keys) > 0; at.skip(len(at.keys)) {
			flat.keys, flat.items = append(flat.keys, at.keys...), append(flat.items, at.items...)
		}
		*c = flat
	}
}

// move replaces an item that is on the curve with another.
func (c *curve) move(oldKey uint64, old item, key uint64, it item) {
	if c.pages == nil {
		c.remove(oldKey, old.tie())
		c.insert(key, it)
		return
	}
	pos, _ := c.pages.Find(oldKey, old.tie())
	c.pages.Move(pos, key, it)
}

// update overwrites the item with the same key and tie as it.
func (c *curve) update(key uint64, it item) { c.seek(key, it.tie()).items[0] = it }

func (c *curve) contains(key, tie uint64) bool {
	at := c.seek(key, tie)
	return len(at.keys) > 0 && at.keys[0] == key && at.items[0].tie() == tie
}
