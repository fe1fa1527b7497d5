package geo

import (
	"iter"
	"sync"

	"github.com/cinnabar/cinnabar/internal/sphere"
)

// Nearby walks the members within a distance of p, nearest first, and reads
// little more of g than the loop takes. Members at the same distance come in no
// particular order. For no limit, pass Distance(math.Inf(1)). The errors are
// those of a [Circle].
//
// The loop may change g. It then sees, once each, the members that have stayed
// where they were when it began.
//
// Cost: O(k log n) for the first k of n members. Redis: GEOSEARCH with ASC.
func (g *Index[M]) Nearby(p Point, within Distance) (iter.Seq[Hit[M]], error) {
	var region sphere.Region
	if err := compile(&region, Circle{p, within}); err != nil {
		return nil, err
	}
	prepared := region // unlike region, captured by value
	return func(yield func(Hit[M]) bool) {
		w := walks.Get().(*walk)
		defer walks.Put(w)
		w.Region = prepared
		w.cover = cover(w.cover[:0], &w.Region)
		w.Start(hilbert, w.cover)
		began := g.arrivals
		for {
			spot, distance, ok := w.Next(func(c sphere.Cell) { w.read(&g.curve, c) })
			if !ok || !g.visit(spot, Distance(distance), p, began, yield) {
				return
			}
		}
	}, nil
}

// visit yields the members on a spot, except those that arrived after began. The
// loop may have written since the spot was read, and may write at any yield.
func (g *Index[M]) visit(spot sphere.Spot, distance Distance, center Point, began uint64, yield func(Hit[M]) bool) bool {
	if spot.Only != sphere.Several && spot.Only < g.Len() {
		if e := g.members.At(spot.Only); e.Value.point == spot.Point && e.Value.arrival <= began {
			return yield(Hit[M]{e.Key, Point(spot.Point), distance})
		}
	}
	start := spotStart(spot.Point)
	for tie := start; ; {
		at := g.curve.seek(spot.Key, tie)
		if !at.isOn(spot.Key, start) {
			return true
		}
		tie = at.items[0].tie() + 1
		e := g.members.At(int(at.items[0].id))
		hit := Hit[M]{e.Key, Point(e.Value.point), distance}
		if e.Value.point != spot.Point { // within a centimeter, and with the same hash
			hit.Distance = center.DistanceTo(hit.Point)
		}
		if e.Value.arrival <= began && !yield(hit) {
			return false
		}
	}
}

type walk struct {
	sphere.Nearest
	cover []sphere.Cell
}

var walks = sync.Pool{New: func() any { return new(walk) }}

// read offers the spots in a cell, or splits it.
func (w *walk) read(c *curve, cell sphere.Cell) {
	at, last := c.seek(cell.First, 0), cell.Last()
	if cell.Height > 0 && at.exceeds(sphere.Crowd, last) {
		w.Split(at.keys[0])
		return
	}
	for len(at.keys) > 0 && at.keys[0] <= last {
		it := &at.items[0]
		spot := sphere.Spot{Key: at.keys[0], Point: it.point, Only: int(it.id)}
		if at.skip(1); at.isOn(spot.Key, spotStart(spot.Point)) {
			spot.Only = sphere.Several
			at = c.seek(spot.Key, spotStart(spot.Point)+spotSize)
		}
		w.Offer(spot)
	}
}
