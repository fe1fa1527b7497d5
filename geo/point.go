package geo

import (
	"math"
	"strconv"

	"github.com/cinnabar/cinnabar/internal/sphere"
)

var (
	// ErrInvalidPoint reports a coordinate that is NaN or out of range.
	ErrInvalidPoint = sphere.ErrInvalidPoint

	// ErrInvalidShape reports a shape that breaks the rules of its type, or a nil
	// one. If a center or a vertex is at fault, the error is an [ErrInvalidPoint]
	// as well.
	ErrInvalidShape = sphere.ErrInvalidShape
)

// maxLat is the limit on latitudes, which include the poles.
const maxLat = 90

// Point is a position on the Earth, in degrees. Longitude comes first, as in
// Redis and GeoJSON.
type Point struct {
	Lng float64 // -180 to 180, east of Greenwich
	Lat float64 // -90 to 90, north of the equator
}

// Validate returns an [ErrInvalidPoint] that names the coordinate, if one is NaN
// or out of range.
func (p Point) Validate() error { return sphere.Point(p).Validate(maxLat) }

// DistanceTo returns the great-circle distance from p to q, or NaN if either is
// not valid.
func (p Point) DistanceTo(q Point) Distance {
	if p.Validate() != nil || q.Validate() != nil {
		return Distance(math.NaN())
	}
	return Distance(sphere.Distance(sphere.Point(p), sphere.Point(q)))
}

// Distance is a length in meters. Multiply by a unit to make one, as in
// 25*geo.Kilometer, and divide by a unit to read one, as in float64(d/geo.Mile).
type Distance float64

// The units have Redis's values, so a mile is 4 mm short of the statute mile.
const (
	Meter     Distance = 1
	Kilometer Distance = 1000
	Mile      Distance = 1609.34
	Foot      Distance = 0.3048
)

// String returns d to the nearest millimeter below a kilometer, as in "12.5 m",
// and to the nearest meter from there on, as in "21.598 km".
func (d Distance) String() string {
	if m := math.Round(float64(d)*1000) / 1000; math.Abs(m) < 1000 {
		return strconv.FormatFloat(m, 'f', -1, 64) + " m"
	}
	return strconv.FormatFloat(math.Round(float64(d))/1000, 'f', -1, 64) + " km"
}
