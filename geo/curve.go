package geo

import (
	"math"
	"math/bits"
	"slices"
	"sort"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/ordered"
	"github.com/cinnabar/cinnabar/internal/sphere"
)

// An item is a member's entry on the curve. It repeats what the table holds,
// because fetching each hit from there takes a third of a search's time.
type item[M comparable] struct {
	member  M
	point   sphere.Point
	arrival uint64
}

// tieOf orders the items of one leaf cell: those on one spot come together, so
// that a search can step over them all, and then by arrival.
func tieOf(p sphere.Point, arrival uint64) uint64 { return spotStart(p) | arrival%spotSize }

func (it *item[M]) tie() uint64 { return tieOf(it.point, it.arrival) }

// spotSize is the number of ties that belong to one spot.
const spotSize = 1 << 32

// spotStart returns the lowest tie of the items at p.
func spotStart(p sphere.Point) uint64 {
	hi, lo := bits.Mul64(math.Float64bits(p.Lng)^0x9e3779b97f4a7c15, math.Float64bits(p.Lat)^0xd1b54a32d192ed03)
	return (hi ^ lo) >> 1 &^ (spotSize - 1) // with the top bit clear, the next spot's start cannot overflow
}

type itemOwner[M comparable] struct{}

func (itemOwner[M]) Tie(it item[M]) uint64           { return it.tie() }
func (itemOwner[M]) Moved([]item[M], ordered.PageID) {}

func (itemOwner[M]) ExpectTies([]item[M], int) {}

// A curve takes pages above flatMax items, and gives them up at flatAgain.
const (
	flatMax   = 64
	flatAgain = 24
)

// A curve holds items in order of key and tie: in two plain slices while they
// are few, and otherwise in pages.
type curve[M comparable] struct {
	keys  []uint64
	items []item[M]
	pages *ordered.Seq[uint64, item[M], uint64]
}

func newPages[M comparable]() *ordered.Seq[uint64, item[M], uint64] {
	pages := new(ordered.Seq[uint64, item[M], uint64])
	pages.Init(itemOwner[M]{})
	return pages
}

func (c *curve[M]) clone() curve[M] {
	if c.pages == nil {
		return curve[M]{keys: slices.Clone(c.keys), items: slices.Clone(c.items)}
	}
	pages := newPages[M]()
	pages.CopyFrom(c.pages)
	return curve[M]{pages: pages}
}

func (c *curve[M]) memoryUsage() int {
	if c.pages == nil {
		return 8*cap(c.keys) + int(unsafe.Sizeof(item[M]{}))*cap(c.items)
	}
	return int(unsafe.Sizeof(*c.pages)) + c.pages.MemoryUsage()
}

// flatIndex returns the number of flat items that sort before key and tie.
func (c *curve[M]) flatIndex(key, tie uint64) int {
	return sort.Search(len(c.keys), func(i int) bool {
		return c.keys[i] > key || c.keys[i] == key && c.items[i].tie() >= tie
	})
}

func (c *curve[M]) insert(key uint64, it item[M]) {
	if len(c.keys) == flatMax {
		pages := newPages[M]()
		for i, key := range c.keys {
			pages.Insert(key, c.items[i])
		}
		*c = curve[M]{pages: pages}
	}
	if c.pages != nil {
		c.pages.Insert(key, it)
		return
	}
	i := c.flatIndex(key, it.tie())
	c.keys, c.items = slices.Insert(c.keys, i, key), slices.Insert(c.items, i, it)
}

// remove takes out an item that is on the curve.
func (c *curve[M]) remove(key, tie uint64) {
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
		var flat curve[M]
		for at := c.seek(0, 0); !at.Done(); at.Skip(len(at.Keys)) {
			flat.keys, flat.items = append(flat.keys, at.Keys...), append(flat.items, at.Values...)
		}
		*c = flat
	}
}

// move replaces an item that is on the curve with another.
func (c *curve[M]) move(oldKey, oldTie, key uint64, it item[M]) {
	if c.pages == nil {
		c.remove(oldKey, oldTie)
		c.insert(key, it)
		return
	}
	pos, _ := c.pages.Find(oldKey, oldTie)
	c.pages.Move(pos, key, it)
}

func (c *curve[M]) contains(key, tie uint64) bool {
	at := c.seek(key, tie)
	return !at.Done() && at.Keys[0] == key && at.Values[0].tie() == tie
}

type cursor[M comparable] = sphere.Cursor[uint64, item[M]]

// seek returns a cursor at the first item that does not sort before key and tie.
func (c *curve[M]) seek(key, tie uint64) (at cursor[M]) {
	if c.pages == nil {
		i := c.flatIndex(key, tie)
		return cursor[M]{Keys: c.keys[i:], Values: c.items[i:]}
	}
	pos, _ := c.pages.Find(key, tie)
	at.MoveTo(pos)
	return at
}

// seekKey is seek with the lowest tie.
func (c *curve[M]) seekKey(key uint64) (at cursor[M]) {
	if c.pages == nil {
		return c.seek(key, 0)
	}
	at.MoveTo(c.pages.Seek(key))
	return at
}
