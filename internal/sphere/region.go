package sphere

import (
	"fmt"
	"math"
)

// slack widens every bound by more than rounding can move a distance. The error
// grows with distance, to about 0.3 m between opposite points.
func slack(distance float64) float64 { return 1e-5 + 1e-7*distance }

type kind uint8

const (
	circle kind = iota
	box
	polygon
	area
)

// Region is a valid shape, prepared for testing many points.
type Region struct {
	Center Point   // where distances are measured from
	Reach  float64 // every point of the region is nearer to Center than this

	// Every point of the region differs from Center by less than these many
	// degrees. HalfLng is 180 if it can have any longitude.
	HalfLng, HalfLat float64

	kind   kind
	origin angles // of Center

	radius                float64    // of a circle; infinite for another shape, unless narrowed
	halfWidth, halfHeight float64    // of a box
	ring                  *ring      // of a polygon
	area                  *areaIndex // of an area
}

// Compile sets r to shape, which is one of package geo's shapes or a pointer to
// one. They come as type parameters because geo imports this package, and
// because a call through their interface would move the shape to the heap.
// The center of a circle or a box must lie within ±maxLat.
func Compile[
	Circle ~struct {
		Center P
		Radius D
	},
	Box ~struct {
		Center        P
		Width, Height D
	},
	Polygon ~[]P,
	Area ~areaFields,
	P ~struct{ Lng, Lat float64 },
	D ~float64,
](r *Region, shape any, maxLat float64) error {
	if s, ok := As[Circle](shape); ok {
		c := struct {
			Center P
			Radius D
		}(s)
		return r.setCircle(Point(c.Center), float64(c.Radius), maxLat)
	}
	if s, ok := As[Box](shape); ok {
		b := struct {
			Center        P
			Width, Height D
		}(s)
		return r.setBox(Point(b.Center), float64(b.Width), float64(b.Height), maxLat)
	}
	if s, ok := As[Polygon](shape); ok {
		vertices := make([]Point, len(s))
		for i, p := range s {
			vertices[i] = Point(p)
		}
		return r.setPolygon(vertices)
	}
	if s, _ := As[Area](shape); areaFields(s).index != nil {
		*r = areaFields(s).index.region
		return nil
	}
	return fmt.Errorf("%w: it is nil, a zero Region, or not a Circle, Box, Polygon or Region", ErrInvalidShape)
}

// As returns the T that shape holds or points to.
func As[T any](shape any) (T, bool) {
	if p, ok := shape.(*T); ok && p != nil {
		return *p, true
	}
	s, ok := shape.(T)
	return s, ok
}

func (r *Region) setCircle(center Point, radius, maxLat float64) error {
	if err := checkExtent(center, maxLat, "radius", radius); err != nil {
		return err
	}
	*r = Region{kind: circle, radius: radius}
	r.boundByCircle(center, radius)
	return nil
}

func (r *Region) setBox(center Point, width, height, maxLat float64) error {
	if err := checkExtent(center, maxLat, "width", width); err != nil {
		return err
	}
	if err := checkExtent(center, maxLat, "height", height); err != nil {
		return err
	}
	*r = Region{Center: center, origin: center.angles(), kind: box, radius: math.Inf(1), halfWidth: width / 2, halfHeight: height / 2}
	across, up := r.halfWidth+slack(width), r.halfHeight+slack(height)
	r.HalfLat, r.HalfLng = up/(EarthRadius*Radian), 180
	r.Reach = min(across+up, halfTurn+slack(halfTurn))

	// The box spans the most longitude along its edge nearest to a pole.
	cosEdge := cos(min(math.Abs(r.origin.lat)+up/EarthRadius, math.Pi/2))
	if h := haversineOf(across); h < cosEdge*cosEdge {
		r.HalfLng = 2 * asin(math.Sqrt(h)/cosEdge) / Radian
		corner := arc(haversineOf(up) + h*r.origin.cosLat/cosEdge)
		r.Reach = corner + slack(corner)
	}
	return nil
}

func (r *Region) setPolygon(vertices []Point) error {
	ring, err := newRing(vertices)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidShape, err)
	}
	*r = Region{kind: polygon, radius: math.Inf(1), ring: ring}
	var radius float64
	for _, v := range vertices {
		radius = max(radius, Distance(ring.centroid, v))
	}
	if radius+slack(radius) >= halfTurn/2 {
		radius = halfTurn // a circle this large is not convex, so edges can leave it
	}
	r.boundByCircle(ring.centroid, radius)
	return nil
}

func checkExtent(center Point, maxLat float64, name string, extent float64) error {
	if err := center.Validate(maxLat); err != nil {
		return fmt.Errorf("%w: center: %w", ErrInvalidShape, err)
	}
	if extent < 0 || math.IsNaN(extent) {
		return fmt.Errorf("%w: %s %v is not zero or more", ErrInvalidShape, name, extent)
	}
	return nil
}

func (r *Region) boundByCircle(center Point, radius float64) {
	radius = min(radius, halfTurn)
	r.Center, r.origin, r.Reach = center, center.angles(), radius+slack(radius)
	r.HalfLat, r.HalfLng = r.Reach/(EarthRadius*Radian), 180
	if math.Abs(center.Lat)+r.HalfLat < 90 {
		r.HalfLng = asin(sin(r.Reach/EarthRadius)/r.origin.cosLat) / Radian
	}
}

// encloses reports whether a shape other than a circle holds p.
func (r *Region) encloses(p Point) bool {
	switch r.kind {
	case polygon:
		return r.ring.contains(p.Vector())
	case area:
		return r.area.contains(p)
	}
	across, up := r.offsets(p.angles())
	return across <= r.halfWidth && up <= r.halfHeight
}

// offsets returns the two distances by which Redis tests a point against a box:
// to the center's meridian at the point's own latitude, and along that meridian.
func (r *Region) offsets(a angles) (across, up float64) {
	foot := angles{r.origin.lng, a.lat, a.cosLat}
	return arc(haversine(foot, a)), EarthRadius * math.Abs(a.lat-r.origin.lat)
}

// An overlap says how much of a disc lies in a region. When in doubt it is some.
type overlap uint8

const (
	some overlap = iota
	none
	whole
)

// relate compares the region with a disc. No point of the disc is nearer to the
// region's center than nearest.
func (r *Region) relate(center Point, radius float64) (o overlap, nearest float64) {
	a := center.angles()
	distance := arc(haversine(r.origin, a))
	radius += slack(distance + radius)
	nearest = distance - radius
	switch {
	case nearest > r.Reach:
		return none, nearest
	case r.kind == box:
		// When a point moves, the foot that offsets measures to moves no farther.
		if across, up := r.offsets(a); across-2*radius > r.halfWidth || up-radius > r.halfHeight {
			return none, nearest
		}
	case r.kind == polygon:
		return r.ring.relate(center.Vector(), radius/EarthRadius), nearest
	case r.kind == area:
		return r.area.relate(center, radius), nearest
	}
	return some, nearest
}
