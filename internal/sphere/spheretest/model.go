package spheretest

import (
	"fmt"
	"math"
	"slices"

	"github.com/golang/geo/s2"
	"github.com/cinnabar/cinnabar/geo"
)

const earthRadius = 6372797.560856

func vector(p geo.Point) s2.Point { return s2.PointFromLatLng(s2.LatLngFromDegrees(p.Lat, p.Lng)) }

func between(a, b s2.Point) geo.Distance { return geo.Distance(a.Distance(b)) * earthRadius }

// Distance measures with vectors, where the code under test uses haversines.
func Distance(a, b geo.Point) geo.Distance { return between(vector(a), vector(b)) }

// Tolerance returns how far rounding can move a distance. Haversines lose half
// their digits between opposite points.
func Tolerance(d geo.Distance) geo.Distance {
	return 1e-7 + min(0.5, 0.2/max(math.Pi*earthRadius-d, 0))
}

// A Model holds members, numbered from 0, and searches by testing them all.
type Model struct {
	points  []geo.Point
	vectors []s2.Point
}

// NewModel returns a model with a member at each point.
func NewModel(points []geo.Point) *Model {
	m := &Model{points, make([]s2.Point, len(points))}
	for i, p := range points {
		m.vectors[i] = vector(p)
	}
	return m
}

// An Answer is what a search for a shape should find.
type Answer struct {
	model    *Model
	members  map[int]verdict
	centroid geo.Distance // how far rounding can move a polygon's center
}

type verdict struct {
	distance geo.Distance
	certain  bool // or else too near the boundary to tell
}

// Search tests every member against shape.
func (m *Model) Search(shape geo.Shape) Answer {
	a := Answer{model: m, members: map[int]verdict{}}
	var center s2.Point
	var reach geo.Distance // only to save time
	var test func(i int, distance geo.Distance) (possible, certain bool)
	switch s := shape.(type) {
	case geo.Circle:
		center, reach = vector(s.Center), s.Radius
		test = func(_ int, d geo.Distance) (bool, bool) { return atMost(d, s.Radius) }
	case geo.Box:
		center, reach = vector(s.Center), s.Width+s.Height
		test = func(i int, _ geo.Distance) (bool, bool) {
			foot := vector(geo.Point{Lng: s.Center.Lng, Lat: m.points[i].Lat})
			mayFitAcross, fitsAcross := atMost(between(foot, m.vectors[i]), s.Width/2)
			mayFitUp, fitsUp := atMost(between(foot, center), s.Height/2)
			return mayFitAcross && mayFitUp, fitsAcross && fitsUp
		}
	case geo.Polygon:
		loop := loopOf(s)
		center, reach = s2.Point{Vector: loop.Centroid().Normalize()}, 2*geo.Distance(loop.CapBound().Radius())*earthRadius
		a.centroid = 1e-6 + 10/reach
		test = func(i int, _ geo.Distance) (bool, bool) {
			for e := range loop.NumEdges() {
				if s2.IsDistanceLess(m.vectors[i], loop.Vertex(e), loop.Vertex(e+1), 1e-24) {
					return true, false
				}
			}
			inside := loop.ContainsPoint(m.vectors[i])
			return inside, inside
		}
	}
	chord := float64(reach+1) / earthRadius
	for i, v := range m.vectors {
		if x, y, z := v.X-center.X, v.Y-center.Y, v.Z-center.Z; x*x+y*y+z*z > chord*chord {
			continue
		}
		d := between(center, v)
		if possible, certain := test(i, d); possible {
			a.members[i] = verdict{d, certain}
		}
	}
	return a
}

func atMost(d, limit geo.Distance) (possible, certain bool) {
	return d-Tolerance(d) <= limit, d+Tolerance(d) <= limit
}

func loopOf(polygon geo.Polygon) *s2.Loop {
	vertices := make([]s2.Point, len(polygon))
	for i, p := range polygon {
		vertices[i] = vector(p)
	}
	if !s2.LoopFromPoints(vertices).IsNormalized() {
		slices.Reverse(vertices)
	}
	return s2.LoopFromPoints(vertices)
}

// An Order is the way that hits should be sorted.
type Order int

// The orders.
const (
	Unsorted   Order = 0
	Ascending  Order = 1
	Descending Order = -1
)

// Check returns an error unless hits are the whole answer or, if count is
// positive, that much of it: the first by order, or any if Unsorted.
func (a Answer) Check(hits []geo.Hit[int], order Order, count int) error {
	seen := make(map[int]bool, len(hits))
	sign := geo.Distance(order)
	for i, hit := range hits {
		want, ok := a.members[hit.Member]
		switch {
		case !ok || seen[hit.Member]:
			return fmt.Errorf("hit %+v is outside the shape, or repeated", hit)
		case hit.Point != a.model.points[hit.Member]:
			return fmt.Errorf("hit %+v should be at %v", hit, a.model.points[hit.Member])
		case !(max(hit.Distance-want.distance, want.distance-hit.Distance) <= a.tolerance(want)):
			return fmt.Errorf("member %d is %.9f m away, want %.9f", hit.Member, hit.Distance, want.distance)
		case i > 0 && sign*hit.Distance < sign*hits[i-1].Distance:
			return fmt.Errorf("hit %d of %d is out of order", i, len(hits))
		}
		seen[hit.Member] = true
	}
	if count > 0 && len(hits) > count {
		return fmt.Errorf("%d hits, want at most %d", len(hits), count)
	}
	for member, want := range a.members {
		if seen[member] || !want.certain {
			continue
		}
		if count == 0 || len(hits) < count || sign*(hits[count-1].Distance-want.distance) > a.tolerance(want) {
			return fmt.Errorf("member %d at %v, %v away, is missing from %d hits", member, a.model.points[member], want.distance, len(hits))
		}
	}
	return nil
}

func (a Answer) tolerance(v verdict) geo.Distance { return Tolerance(v.distance) + a.centroid }
