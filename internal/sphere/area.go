package sphere

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/golang/geo/r3"
	"github.com/golang/geo/s2"
)

// An Area is any number of parts with holes, whose edges are straight in
// longitude and latitude. It includes its edges, and never changes.
type Area areaFields

// areaFields lets [Compile] name any type that is defined as an Area.
type areaFields = struct {
	all   bounds // here, so that most points are turned away with no other read
	index *areaIndex
}

type areaIndex struct {
	parts  grove[areaPart]
	poles  [2]bool // whether it reaches the south pole, and the north
	region Region  // as a search sees it
}

type areaPart struct {
	outer outline
	holes grove[outline]
}

// NewArea returns the union of parts, each an outer ring and then its holes, or
// an [ErrInvalidShape].
func NewArea[Ring ~[]P, P ~struct{ Lng, Lat float64 }](parts [][]Ring) (Area, error) {
	a, flat := Area{boundsOf(), &areaIndex{parts: make(grove[areaPart], len(parts))}}, true
	for i, rings := range parts {
		part, err := newAreaPart(rings)
		if err != nil {
			return Area{}, fmt.Errorf("%w: part %d: %w", ErrInvalidShape, i, err)
		}
		a.index.parts[i] = tree[areaPart]{own: part.outer.bounds(), shape: part}
		a.all, flat = a.all.union(part.outer.bounds()), flat && part.outer.isFlat()
	}
	if flat {
		return Area{}, fmt.Errorf("%w: the region encloses no area", ErrInvalidShape)
	}
	a.index.poles = [2]bool{a.all.south == -90, a.all.north == 90}
	a.index.parts.arrange()
	a.index.prepare()
	// At the limits of the map, a point has other names that may be in the bounds.
	if a.all.west == -180 || a.all.east == 180 || a.index.poles != [2]bool{} {
		a.all.west, a.all.east = -180, 180
	}
	return a, nil
}

func newAreaPart[Ring ~[]P, P ~struct{ Lng, Lat float64 }](rings []Ring) (part areaPart, err error) {
	if len(rings) == 0 {
		return part, errors.New("it has no ring")
	}
	for i, ring := range rings {
		o, err := newOutline(ring)
		switch {
		case err != nil:
			return part, fmt.Errorf("ring %d: %w", i, err)
		case i == 0:
			part.outer = o
		case !slices.ContainsFunc(o.vertices, func(p Point) bool { return part.outer.sideOf(p) != outside }):
			return part, fmt.Errorf("ring %d is a hole, but lies outside ring 0; an island must be a part of its own", i)
		default:
			part.holes = append(part.holes, tree[outline]{own: o.bounds(), shape: o})
		}
	}
	part.holes.arrange()
	return part, nil
}

// Parts returns a's rings, which must not be changed, in no particular order of
// parts or holes. Each ends with its first vertex.
func (a *Area) Parts() (parts [][][]Point) {
	if a.index == nil {
		return nil
	}
	for _, part := range a.index.parts {
		rings := [][]Point{part.shape.outer.vertices}
		for _, hole := range part.shape.holes {
			rings = append(rings, hole.shape.vertices)
		}
		parts = append(parts, rings)
	}
	return parts
}

// Contains reports whether p is valid and in a.
func (a *Area) Contains(p Point) bool { return a.all.holds(p) && a.index.contains(p) }

func (x *areaIndex) contains(p Point) bool {
	switch {
	case x == nil:
		return false
	case math.Abs(p.Lat) == 90:
		return x.poles[OneIf(p.Lat > 0)]
	}
	return x.covers(p) || math.Abs(p.Lng) == 180 && x.covers(Point{-p.Lng, p.Lat})
}

// covers is contains on the map, where a point has only one name.
func (x *areaIndex) covers(p Point) bool {
	at := bounds{p.Lng, p.Lng, p.Lat, p.Lat}
	return x.parts.any(at, func(part *areaPart) bool {
		return part.outer.sideOf(p) != outside && !part.holes.any(at, func(hole *outline) bool { return hole.sideOf(p) == inside })
	})
}

// relate compares the area with the disc of a radius around center.
func (x *areaIndex) relate(center Point, radius float64) overlap {
	var disc Region
	disc.boundByCircle(center, radius)
	// Moved a whole turn, the disc's bounds cover what lies across the antimeridian.
	for _, lng := range [...]float64{center.Lng, center.Lng - math.Copysign(360, center.Lng)} {
		b := bounds{lng - disc.HalfLng, lng + disc.HalfLng, center.Lat - disc.HalfLat, center.Lat + disc.HalfLat}
		if x.parts.any(b, func(part *areaPart) bool {
			return part.outer.enters(b) || part.holes.any(b, func(hole *outline) bool { return hole.enters(b) })
		}) {
			return some
		}
	}
	if x.contains(center) {
		return whole
	}
	return none
}

// prepare sets x.region.
func (x *areaIndex) prepare() {
	center := x.centroid()
	var radius, halfLng, halfLat float64
	for i := range x.parts {
		part, b := &x.parts[i].shape, &x.parts[i].own
		radius = max(radius, part.outer.reachFrom(center))
		halfLat = max(halfLat, b.north-center.Lat, center.Lat-b.south)
		halfLng = max(halfLng, math.Abs(math.Remainder(b.middle().Lng-center.Lng, 360))+(b.east-b.west)/2)
	}
	if x.contains(Point{center.Lng - math.Copysign(180, center.Lng), -center.Lat}) {
		radius = halfTurn // the only place where the farthest point is not on an edge
	}
	if x.poles != [2]bool{} {
		halfLng = 180
	}
	const rounding = 1e-9 // degrees
	r := &x.region
	*r = Region{kind: area, radius: math.Inf(1), area: x}
	r.boundByCircle(center, radius)
	r.HalfLng, r.HalfLat = min(r.HalfLng, halfLng+rounding), min(r.HalfLat, halfLat+rounding)
}

// centroid averages the rings' own centroids in space, so that parts either side
// of the antimeridian count as neighbors.
func (x *areaIndex) centroid() Point {
	var sum r3.Vector
	add := func(o *outline, sign float64) {
		size, at := o.measure()
		sum = sum.Add(at.Vector().Mul(sign * size * CosLat(at.Lat)))
	}
	for i := range x.parts {
		part := &x.parts[i].shape
		add(&part.outer, 1)
		for j := range part.holes {
			add(&part.holes[j].shape, -1)
		}
	}
	if sum == (r3.Vector{}) {
		return x.parts[0].own.middle()
	}
	return FromVector(s2.Point{Vector: sum})
}

// reachFrom returns a distance from center that no point of the ring exceeds. An
// edge is no great circle and can bulge past its ends, so a long one is sampled.
func (o *outline) reachFrom(center Point) (reach float64) {
	all := o.bounds()
	step := (all.east - all.west + all.north - all.south) / 32
	for i, to := range o.vertices[1:] {
		from := o.vertices[i]
		lng, lat := to.Lng-from.Lng, to.Lat-from.Lat
		n := math.Ceil(math.Hypot(lng, lat) / step)
		for k := range int(n) {
			share := float64(k) / n
			reach = max(reach, Distance(center, Point{from.Lng + share*lng, from.Lat + share*lat}))
		}
	}
	return reach + step/2*Radian*EarthRadius
}
