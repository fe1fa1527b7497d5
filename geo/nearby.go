package geo

import (
	"iter"
	"math"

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
		s := newSearch[M]()
		defer s.release()
		s.Region = prepared
		began := g.arrivals
		if done, more := g.yieldHead(s, yield); more && done < float64(within) {
			g.yieldRest(s, done, began, yield)
		}
	}, nil
}

// headSize is how many members Nearby finds at once before it starts to walk.
const headSize = 12

// yieldHead yields the first few members. It returns the distance up to which it
// has yielded them all, and whether the loop wants more.
func (g *Index[M]) yieldHead(s *search[M], yield func(Hit[M]) bool) (done float64, more bool) {
	var ok bool
	if g.curve.pages == nil {
		done = math.Inf(1)
		s.scan(&g.curve)
		s.Sort(false, flatMax)
	} else if done, ok = sphere.ScanClosest(&s.Search, headSize, g.curve.pages, keyOf(s.Center), s.prepare, s.gather); !ok {
		return -1, true
	}
	for _, hit := range s.Hits {
		s.head = append(s.head, *s.item(hit.ID))
	}
	arrivals, size := g.arrivals, g.Len()
	for i, it := range s.head {
		if g.arrivals != arrivals || g.Len() != size { // the loop has written
			if id := g.members.Find(it.member); id < 0 || g.members.At(id).Value.arrival != it.arrival {
				continue
			}
		}
		if !yield(Hit[M]{it.member, Point(it.point), Distance(s.Hits[i].Distance)}) {
			return done, false
		}
	}
	return done, true
}

// yieldRest yields the members beyond done that have not arrived since began.
func (g *Index[M]) yieldRest(s *search[M], done float64, began uint64, yield func(Hit[M]) bool) {
	s.prepare()
	sphere.Walk(&s.Search, g.curve.seekKey, g.curve.takeSpot, func(spot sphere.Spot, distance float64) bool {
		for it := range g.curve.itemsOn(spot) {
			d := distance
			if it.point != spot.Point { // within a centimeter of it, and with the same hash
				d = sphere.Distance(s.Center, it.point)
			}
			if d > done && it.arrival <= began && !yield(Hit[M]{it.member, Point(it.point), Distance(d)}) {
				return false
			}
		}
		return true
	})
}

// takeSpot is a [sphere.Take].
func (c *curve[M]) takeSpot(at cursor[M]) (sphere.Spot, bool, cursor[M]) {
	spot := sphere.Spot{Key: at.Keys[0], Point: at.Values[0].point}
	if at.Skip(1); isOn(&at, spot) {
		at = c.seek(spot.Key, spotStart(spot.Point)+spotSize)
	}
	return spot, true, at
}

// itemsOn walks the items on a spot. It seeks each afresh, as the loop may write.
func (c *curve[M]) itemsOn(spot sphere.Spot) iter.Seq[item[M]] {
	return func(yield func(item[M]) bool) {
		for at := c.seek(spot.Key, spotStart(spot.Point)); isOn(&at, spot); {
			it := at.Values[0]
			at.Skip(1)
			if last := !isOn(&at, spot); !yield(it) || last {
				return
			}
			at = c.seek(spot.Key, it.tie()+1)
		}
	}
}

func isOn[M comparable](at *cursor[M], spot sphere.Spot) bool {
	return !at.Done() && at.Keys[0] == spot.Key && spotStart(at.Values[0].point) == spotStart(spot.Point)
}
