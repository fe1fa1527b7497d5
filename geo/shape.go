package geo

import "github.com/cinnabar/cinnabar/internal/sphere"

// Shape is an area to search: a [Circle], a [Box], a [Polygon] or a *[Region].
// Each includes its boundary, and may cover a pole or span the antimeridian.
type Shape interface{ isShape() }

// Circle holds the points within Radius of Center. The radius may be zero or
// infinite, but not negative or NaN.
//
// Redis: BYRADIUS.
type Circle struct {
	Center Point
	Radius Distance
}

// Box holds the points at most Height/2 north or south of Center, and at most
// Width/2 from the point with their own latitude and Center's longitude. So it
// spans more degrees of longitude on the side nearer to a pole. Width and Height
// may be zero or infinite, but not negative or NaN.
//
// Redis: BYBOX.
type Box struct {
	Center        Point
	Width, Height Distance
}

// Polygon is a ring of three or more vertices, in either winding, and holds the
// smaller of the two areas that the ring bounds. The last vertex may repeat the
// first. The ring must enclose some area, and not exactly half of the Earth. It
// may touch one of its edges, but not cross it or return to a vertex that it has left.
//
// An edge is the shortest path between its vertices, so a long one bends towards
// the pole rather than following a line of latitude. A search measures distances
// from the area's centroid, and spends O(v log v) on checking v vertices. For
// holes, islands or many searches, use a [Region].
type Polygon []Point

func (Circle) isShape()  {}
func (Box) isShape()     {}
func (Polygon) isShape() {}
func (*Region) isShape() {}

// Inlined into another package, compile would lose the proof that shape does not escape.
//
//go:noinline
func compile(r *sphere.Region, shape Shape) error {
	return sphere.Compile[Circle, Box, Polygon, Region](r, shape, maxLat)
}

// Hit is a member that a search found.
type Hit[M any] struct {
	Member   M
	Point    Point
	Distance Distance // from the center of the search
}
