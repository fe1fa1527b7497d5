package geo

import (
	"encoding/json"
	"fmt"

	"github.com/cinnabar/cinnabar/internal/sphere"
)

// Ring is the vertices of a border, in either winding. The last may repeat the first.
type Ring []Point

// Region is an area as maps and GeoJSON draw it: any number of parts, each with
// any number of holes. It is checked and indexed once, and never changes, so any
// number of goroutines may use it. Make one with [NewRegion] or [ReadGeoJSON].
//
// An edge is straight in longitude and latitude, so a border along a parallel
// stays on it, and one from 170 to -170 goes the long way round. An area that
// spans the antimeridian is two parts, one each side of it, and an area around a
// pole has edges that run along ±180 to that pole.
//
// A Region includes its edges, those of holes too. Parts may overlap, and rings
// may touch. Where a ring crosses itself, it holds the points that it surrounds
// an odd number of times. A search measures distances from the centroid.
type Region sphere.Area

// NewRegion returns the region of the given parts, each an outer ring and then
// its holes. It copies them. A ring with fewer than three distinct vertices, a
// hole outside its part, or a region with no area is an [ErrInvalidShape]. So is
// a vertex out of range, unless it is within a millionth of a degree of the limit.
//
// Cost: O(v log v) for v vertices.
func NewRegion(parts ...[]Ring) (*Region, error) {
	area, err := sphere.NewArea(parts)
	if err != nil {
		return nil, err
	}
	return (*Region)(&area), nil
}

// Contains reports whether p is in r. A nil Region contains nothing, and none
// contains a point that is not valid.
//
// Cost: O(log v) for v vertices, unless many long edges pass close to p.
func (r *Region) Contains(p Point) bool {
	return r != nil && (*sphere.Area)(r).Contains(sphere.Point(p))
}

// MarshalJSON encodes r as a GeoJSON MultiPolygon.
func (r Region) MarshalJSON() ([]byte, error) {
	polygons := [][][][2]float64{}
	for _, part := range (*sphere.Area)(&r).Parts() {
		rings := make([][][2]float64, len(part))
		for i, ring := range part {
			for _, p := range ring {
				rings[i] = append(rings[i], [2]float64{p.Lng, p.Lat})
			}
		}
		polygons = append(polygons, rings)
	}
	return json.Marshal(struct {
		Type        string           `json:"type"`
		Coordinates [][][][2]float64 `json:"coordinates"`
	}{"MultiPolygon", polygons})
}

// UnmarshalJSON sets r, which must not be in use, to a GeoJSON geometry or Feature
// that has an area. JSON's null changes nothing, and neither does an error.
func (r *Region) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	features, err := parseGeoJSON(data)
	if err != nil {
		return err
	}
	if len(features) != 1 || features[0].Region == nil {
		return fmt.Errorf("%w: a Region needs one feature, with a polygon in it", ErrInvalidGeoJSON)
	}
	*r = *features[0].Region
	return nil
}
