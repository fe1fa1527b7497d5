package geo

import (
	"iter"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/nocopy"
	"github.com/cinnabar/cinnabar/internal/sphere"
	"github.com/cinnabar/cinnabar/internal/table"
)

// Index holds members, each at a point. The zero value is empty and ready to
// use. Any number of goroutines may read an Index while none writes to it.
type Index[M comparable] struct {
	_ nocopy.Marker
	contents[M]
}

// contents has the marshalers, whose receivers must be values, or an Index in a
// map or an interface would encode as nothing. The marker forbids that on Index.
type contents[M comparable] struct {
	// Between calls, as Check in export_test.go asserts, curve has one item for
	// each member, at that member's place.
	members table.Table[M, place]
	curve   curve[M]

	// arrivals counts the times that a member was added or moved. It never goes
	// back, so that a walk can tell who arrived after it began.
	arrivals uint64
}

// A place is where a member is, and how to find its item on the curve.
type place struct {
	point   sphere.Point
	key     uint64
	arrival uint64
}

func (p place) tie() uint64 { return tieOf(p.point, p.arrival) }

// Len returns the number of members.
//
// Cost: O(1). Redis: ZCARD.
func (g *Index[M]) Len() int { return g.members.Len() }

// Add puts member at p, moving it if it is already in g, and reports whether it
// is new. If p is not valid, Add returns an [ErrInvalidPoint] and changes nothing.
//
// Cost: O(log n) for n members. Redis: GEOADD.
func (g *Index[M]) Add(member M, p Point) (added bool, err error) {
	if err := p.Validate(); err != nil {
		return false, err
	}
	id, added := g.members.Put(member)
	entry := g.members.At(id)
	at := &entry.Value
	switch {
	case added:
		*at = g.arrive(sphere.Point(p))
		g.curve.insert(at.key, item[M]{entry.Key, at.point, at.arrival})
	case at.point != sphere.Point(p):
		from := *at
		*at = g.arrive(sphere.Point(p))
		g.curve.move(from.key, from.tie(), at.key, item[M]{entry.Key, at.point, at.arrival})
	}
	return added, nil
}

// arrive returns the place of a newcomer at p.
func (g *Index[M]) arrive(p sphere.Point) place {
	g.arrivals++
	at := place{p, keyOf(p), g.arrivals}
	// A tie has room for only 32 bits of its arrival, which in time repeat.
	for at.arrival>>32 > 0 && g.curve.contains(at.key, at.tie()) {
		g.arrivals++
		at.arrival++
	}
	return at
}

// Remove removes member, and reports whether it was in g.
//
// Cost: O(log n) for n members. Redis: ZREM.
func (g *Index[M]) Remove(member M) bool {
	id := g.members.Find(member)
	if id < 0 {
		return false
	}
	gone := g.members.At(id).Value
	g.curve.remove(gone.key, gone.tie())
	g.members.RemoveAt(id)
	return true
}

// Contains reports whether member is in g.
//
// Cost: O(1).
func (g *Index[M]) Contains(member M) bool { return g.members.Find(member) >= 0 }

// Position returns member's point, exactly as it was given. It reports false if
// member is not in g.
//
// Cost: O(1). Redis: GEOPOS.
func (g *Index[M]) Position(member M) (Point, bool) {
	id := g.members.Find(member)
	if id < 0 {
		return Point{}, false
	}
	return Point(g.members.At(id).Value.point), true
}

// Distance returns the distance between two members. It reports false if either
// is not in g.
//
// Cost: O(1). Redis: GEODIST.
func (g *Index[M]) Distance(a, b M) (Distance, bool) {
	p, hasA := g.Position(a)
	q, hasB := g.Position(b)
	if !hasA || !hasB {
		return 0, false
	}
	return p.DistanceTo(q), true
}

// All walks the members and their points, in no particular order. The loop may
// move members, and remove the one that it was given. If it removes others, a
// member may come twice; one that it adds may not come at all.
//
// Cost: O(1) for each member.
func (g *Index[M]) All() iter.Seq2[M, Point] {
	return func(yield func(M, Point) bool) {
		for id := range g.members.All() {
			if e := g.members.At(id); !yield(e.Key, Point(e.Value.point)) {
				return
			}
		}
	}
}

// Clone returns a copy of g that shares nothing with it.
//
// Cost: O(n) for n members. Redis: COPY.
func (g *Index[M]) Clone() *Index[M] {
	c := new(Index[M])
	if g != nil {
		c.members.CopyFrom(&g.members)
		c.curve, c.arrivals = g.curve.clone(), g.arrivals
	}
	return c
}

// Clear removes every member and gives the memory back.
//
// Cost: O(1). Redis: DEL.
func (g *Index[M]) Clear() {
	g.members.Clear()
	g.curve = curve[M]{}
}

// MemoryUsage estimates the heap bytes that g holds, itself included, but not
// what its members point to, such as the bytes of strings.
//
// Cost: O(1). Redis: MEMORY USAGE.
func (g *Index[M]) MemoryUsage() int {
	return int(unsafe.Sizeof(*g)) + g.members.MemoryUsage() + g.curve.memoryUsage()
}
