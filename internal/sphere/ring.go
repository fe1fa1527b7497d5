package sphere

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/golang/geo/r3"
	"github.com/golang/geo/s1"
	"github.com/golang/geo/s2"
)

// edgeWidth is how near to an edge a point counts as on it, in radians. It is
// less than a micrometer, and far more than rounding moves a point.
const edgeWidth = 1e-13

// A ring is a polygon's boundary, which does not cross itself. Its inside is the
// smaller of the two areas that it bounds, edges included.
//
// An s2.Loop of many vertices builds a shape index and allocates for each point
// that it tests. A ring serves one search, so it has a cheaper index: a binary
// tree of balls, each around a stretch of consecutive edges.
type ring struct {
	vertices     []s2.Point // the first is repeated at the end
	balls        []ball     // of the stretch from vertex lo to hi, at index (lo+hi)/2
	originInside bool       // whether s2.OriginPoint is inside
	centroid     Point
}

// A ball is a solid one, in the space around the unit sphere.
type ball struct {
	center r3.Vector
	radius float64
}

func (b ball) near(p s2.Point, within float64) bool {
	reach := b.radius + within
	return p.Sub(b.center).Norm2() <= reach*reach
}

func newRing(points []Point) (*ring, error) {
	vertices := make([]s2.Point, 0, len(points)+1)
	for i, p := range points {
		if err := p.Validate(90); err != nil {
			return nil, fmt.Errorf("vertex %d: %w", i, err)
		}
		vertices = append(vertices, p.Vector())
	}
	vertices = slices.Compact(vertices)
	if n := len(vertices); n > 1 && vertices[0] == vertices[n-1] {
		vertices = vertices[:n-1]
	}
	if len(vertices) < 3 {
		return nil, fmt.Errorf("a polygon needs 3 distinct vertices, not %d", len(vertices))
	}
	r := &ring{vertices: append(vertices, vertices[0]), balls: make([]ball, len(vertices))}

	var perimeter float64
	for i, v := range vertices {
		next := r.vertices[i+1].Vector
		if v.Add(next).Norm2() < edgeWidth*edgeWidth {
			return nil, fmt.Errorf("the edge from %s ends on the opposite side of the Earth", describe(v))
		}
		perimeter += v.Sub(next).Norm()
	}
	loop, err := simpleLoop(vertices)
	if err != nil {
		return nil, err
	}
	// The turns add up to how much less than a hemisphere lies to the ring's left.
	turns := loop.TurningAngle()
	if math.Abs(turns) < 10*edgeWidth*(perimeter+float64(len(vertices))) {
		return nil, errors.New("the polygon cuts the Earth in half, so neither side is the smaller")
	}
	moment := momentOf(vertices, perimeter)
	if moment.Norm() < perimeter*edgeWidth {
		return nil, errors.New("the polygon encloses no area")
	}
	r.originInside = loop.ContainsOrigin()
	if turns < 0 { // the loop's inside is the larger area
		r.originInside, moment = !r.originInside, moment.Mul(-1)
	}
	r.centroid = FromVector(s2.Point{Vector: moment})
	r.enclose(0, len(vertices))
	return r, nil
}

func describe(v s2.Point) string {
	p := FromVector(v)
	return fmt.Sprintf("(%.9g, %.9g)", p.Lng, p.Lat)
}

// enclose builds the tree for the stretch from vertex lo to hi.
func (r *ring) enclose(lo, hi int) {
	if hi-lo < 2 {
		return
	}
	var sum r3.Vector
	for _, v := range r.vertices[lo : hi+1] {
		sum = sum.Add(v.Vector)
	}
	b := ball{center: sum.Normalize()}
	for _, v := range r.vertices[lo : hi+1] {
		b.radius = max(b.radius, v.Sub(b.center).Norm2())
	}
	if b.radius = math.Sqrt(b.radius) + edgeWidth; b.radius > 0.99 {
		b.radius = 3 // towards a hemisphere, a ball no longer holds the edges between its vertices
	}
	mid := (lo + hi) / 2
	r.balls[mid] = b
	r.enclose(lo, mid)
	r.enclose(mid, hi)
}

// contains reports whether p is inside the ring or on it.
func (r *ring) contains(p s2.Point) bool {
	return r.surrounds(p) || r.touches(0, len(r.balls), p, edgeWidth)
}

// relate compares the ring's inside with the disc of an angular radius around p.
func (r *ring) relate(p s2.Point, radius float64) overlap {
	switch {
	case r.touches(0, len(r.balls), p, radius+2*edgeWidth):
		return some
	case r.surrounds(p):
		return whole
	}
	return none
}

// surrounds is contains for a p that is not on the ring.
func (r *ring) surrounds(p s2.Point) bool {
	return r.originInside != r.crossesOddly(0, len(r.balls), p)
}

// crossesOddly reports whether the path from the origin to p crosses the stretch
// from vertex lo to hi an odd number of times. If both ends of the path are
// outside the stretch's ball, one edge from lo to hi gives the same answer.
func (r *ring) crossesOddly(lo, hi int, p s2.Point) bool {
	mid := (lo + hi) / 2
	if hi-lo < 2 || !r.balls[mid].near(p, 0) && !r.balls[mid].near(s2.OriginPoint(), 0) {
		return crosses(s2.OriginPoint(), p, r.vertices[lo], r.vertices[hi])
	}
	return r.crossesOddly(lo, mid, p) != r.crossesOddly(mid, hi, p)
}

// crosses reports whether edges ab and cd cross, which they do not if they share
// a vertex. Unlike s2.CrossingSign, it does not allocate.
func crosses(a, b, c, d s2.Point) bool {
	side := s2.RobustSign(a, b, d)
	return side == -s2.RobustSign(a, b, c) && side == s2.RobustSign(c, d, a) && side == -s2.RobustSign(c, d, b) && side != s2.Indeterminate
}

// touches reports whether the stretch from vertex lo to hi comes within a chord
// of the given length from p. A chord is shorter than its angle.
func (r *ring) touches(lo, hi int, p s2.Point, chord float64) bool {
	if hi-lo < 2 {
		return s2.IsDistanceLess(p, r.vertices[lo], r.vertices[hi], s1.ChordAngle(chord*chord))
	}
	mid := (lo + hi) / 2
	return r.balls[mid].near(p, chord) && (r.touches(lo, mid, p, chord) || r.touches(mid, hi, p, chord))
}
