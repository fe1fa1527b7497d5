// Package sphere holds the geometry and the searches that the geo index and the
// keyspace's geo keys share.
//
// Both keep points sorted along a curve that fills a quadtree, so that every
// square cell of the tree is one range of keys. They differ in the curve, which
// a [Grid] describes, and in how they store the points, which a [Cursor] reads.
// A [Scan] or a [Walk] starts from a few cells that cover a [Region], and splits
// only those that turn out to be crowded.
//
// Coordinates are in degrees and distances in meters.
package sphere

import (
	"errors"
	"fmt"
	"math"

	"github.com/golang/geo/s2"
)

// The errors for bad input, which package geo exports.
var (
	ErrInvalidPoint = errors.New("invalid point")
	ErrInvalidShape = errors.New("invalid shape")
)

const (
	// EarthRadius is the radius that Redis uses.
	EarthRadius = 6372797.560856

	// Radian converts degrees to radians.
	Radian = math.Pi / 180

	halfTurn = math.Pi * EarthRadius // the greatest distance
)

// Point is a position on the sphere.
type Point struct{ Lng, Lat float64 }

// Validate returns an error if a coordinate is NaN, the longitude is beyond
// ±180, or the latitude is beyond ±maxLat.
func (p Point) Validate(maxLat float64) error {
	switch {
	case math.Abs(p.Lng) <= 180 && math.Abs(p.Lat) <= maxLat:
		return nil
	case math.Abs(p.Lng) <= 180:
		return fmt.Errorf("%w: latitude %v is not within ±%v", ErrInvalidPoint, p.Lat, maxLat)
	}
	return fmt.Errorf("%w: longitude %v is not within ±180", ErrInvalidPoint, p.Lng)
}

// Vector returns p as a unit vector. Every name for a pole, or for a point on
// the antimeridian, gives the same vector.
func (p Point) Vector() s2.Point {
	a := p.angles()
	sinLng, cosLng := math.Sincos(a.lng)
	if math.Abs(p.Lng) == 180 {
		sinLng = 0
	}
	var v s2.Point
	v.X, v.Y, v.Z = a.cosLat*cosLng, a.cosLat*sinLng, sin(a.lat)
	return v
}

// FromVector returns the point that v, of any length, points at.
func FromVector(v s2.Point) Point {
	ll := s2.LatLngFromPoint(v)
	return Point{ll.Lng.Degrees(), ll.Lat.Degrees()}
}

// Distance returns the great-circle distance between two valid points. Searches
// compute the very same number, so a circle of this radius around a holds b.
func Distance(a, b Point) float64 {
	return arc(haversine(a.angles(), b.angles()))
}

// CosLat returns the length of a degree of longitude at a valid latitude, as a
// share of its length on the equator.
func CosLat(lat float64) float64 { return cos(lat * Radian) }
