package sphere

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// An outline is a ring whose edges are straight in longitude and latitude. It may
// touch or cross itself: a point is inside if a ray from it crosses an odd number
// of edges.
type outline struct {
	vertices []Point // the first is repeated at the end
	// stretches is a binary tree of the bounds of consecutive edges. The children
	// of node i are 2i+1 and 2i+2, and have half of its edges each.
	stretches []bounds
}

const (
	leafEdges = 8 // the most in a stretch that is not divided

	// onEdge is how near to a sloping edge a point counts as on it, in degrees:
	// a few times what rounding moves a longitude.
	onEdge = 1e-13

	// overshoot is how far past ±180 or ±90 a vertex may be, in degrees, and is
	// then put on the limit. Maps that have been reprojected are full of those.
	overshoot = 1e-6
)

// Snap returns p, moved onto the edge of the map if it is only just past it.
func (p Point) Snap() Point {
	if math.Abs(p.Lng) <= 180+overshoot && math.Abs(p.Lat) <= 90+overshoot {
		return Point{min(max(p.Lng, -180), 180), min(max(p.Lat, -90), 90)}
	}
	return p
}

func newOutline[P ~struct{ Lng, Lat float64 }](ring []P) (outline, error) {
	vertices := make([]Point, len(ring), len(ring)+1)
	for i, p := range ring {
		vertices[i] = Point(p).Snap()
		if err := vertices[i].Validate(90); err != nil {
			return outline{}, fmt.Errorf("vertex %d: %w", i, err)
		}
	}
	if len(vertices) > 0 {
		vertices = slices.Compact(append(vertices, vertices[0]))
	}
	if !slices.ContainsFunc(vertices, func(p Point) bool { return p != vertices[0] && p != vertices[1] }) {
		return outline{}, errors.New("a ring needs 3 distinct vertices")
	}
	nodes := 1
	for edges := len(vertices) - 1; edges > leafEdges; edges = (edges + 1) / 2 {
		nodes = 2*nodes + 1
	}
	o := outline{vertices, make([]bounds, nodes)}
	o.enclose(0, vertices)
	return o, nil
}

// halves divides a stretch, at a vertex that both halves have.
func halves(stretch []Point) (first, second []Point) {
	return stretch[:len(stretch)/2+1], stretch[len(stretch)/2:]
}

func isLeaf(stretch []Point) bool { return len(stretch) <= leafEdges+1 }

func (o *outline) enclose(node int, stretch []Point) bounds {
	if isLeaf(stretch) {
		o.stretches[node] = boundsOf(stretch...)
	} else {
		first, second := halves(stretch)
		o.stretches[node] = o.enclose(2*node+1, first).union(o.enclose(2*node+2, second))
	}
	return o.stretches[node]
}

func (o *outline) bounds() bounds { return o.stretches[0] }

// A side is where a point lies, as seen from a ring.
type side uint8

const (
	outside side = iota
	inside
	onRing
)

func (o *outline) sideOf(p Point) side { return o.cast(0, o.vertices, p) }

// cast returns inside if a ray due east from p crosses a stretch an odd number of
// times, and onRing if p is on it.
func (o *outline) cast(node int, stretch []Point, p Point) (s side) {
	b := &o.stretches[node]
	switch {
	case !b.holds(p):
		// All of the stretch is in the ray's way or none is, so only its ends matter.
		return side(OneIf(p.Lng < b.west && (stretch[0].Lat > p.Lat) != (stretch[len(stretch)-1].Lat > p.Lat)))
	case !isLeaf(stretch):
		first, second := halves(stretch)
		x, y := o.cast(2*node+1, first, p), o.cast(2*node+2, second, p)
		return min(x^y|(x|y)&onRing, onRing)
	}
	for i, high := range stretch[1:] {
		// In this order, two rings that share the edge round alike, and leave no gap.
		low := stretch[i]
		if low.Lat > high.Lat {
			low, high = high, low
		}
		if p.Lat < low.Lat || p.Lat > high.Lat {
			continue
		}
		turn := leftOf(low, high, p)
		if math.Abs(turn) <= onEdge*(math.Abs(high.Lng-low.Lng)+high.Lat-low.Lat) && (p.Lng-low.Lng)*(p.Lng-high.Lng) <= 0 {
			return onRing
		}
		s ^= side(OneIf(turn > 0 && p.Lat < high.Lat))
	}
	return s
}

// leftOf returns twice the area of the triangle abp, which is positive if p is to
// the left of the line from a to b.
func leftOf(a, b, p Point) float64 {
	// The conversions forbid fusing, so that the answer for p at b is exactly 0.
	return float64((b.Lng-a.Lng)*(p.Lat-a.Lat)) - float64((b.Lat-a.Lat)*(p.Lng-a.Lng))
}

// enters reports whether any edge meets b.
func (o *outline) enters(b bounds) bool { return o.stretchEnters(0, o.vertices, b) }

func (o *outline) stretchEnters(node int, stretch []Point, b bounds) bool {
	switch {
	case !o.stretches[node].meets(b):
		return false
	case !isLeaf(stretch):
		first, second := halves(stretch)
		return o.stretchEnters(2*node+1, first, b) || o.stretchEnters(2*node+2, second, b)
	}
	for i, to := range stretch[1:] {
		from := stretch[i]
		// The corners of b are within this of its middle, across the edge's line.
		reach := (math.Abs(to.Lng-from.Lng)*(b.north-b.south) + math.Abs(to.Lat-from.Lat)*(b.east-b.west)) / 2
		if b.meets(boundsOf(from, to)) && math.Abs(leftOf(from, to, b.middle())) <= reach {
			return true
		}
	}
	return false
}

// measure returns the ring's area on the map, in square degrees, and its centroid
// there. The area is 0 for a ring with no inside, and for a figure of eight whose
// lobes cancel.
func (o *outline) measure() (area float64, centroid Point) {
	origin := o.vertices[0]
	var sum Point
	for i, b := range o.vertices[1:] {
		a := o.vertices[i]
		twice := leftOf(origin, a, b)
		area += twice
		sum.Lng += twice * (a.Lng - origin.Lng + (b.Lng - origin.Lng))
		sum.Lat += twice * (a.Lat - origin.Lat + (b.Lat - origin.Lat))
	}
	all := o.bounds()
	if centroid = (Point{origin.Lng + sum.Lng/(3*area), origin.Lat + sum.Lat/(3*area)}); !all.holds(centroid) {
		return 0, all.middle()
	}
	return math.Abs(area) / 2, centroid
}

// isFlat reports whether all the vertices are on one line.
func (o *outline) isFlat() bool {
	return !slices.ContainsFunc(o.vertices, func(p Point) bool { return leftOf(o.vertices[0], o.vertices[1], p) != 0 })
}
