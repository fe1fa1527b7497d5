package geokey

import (
	"cmp"
	"math"
	"slices"

	"github.com/cinnabar/cinnabar/internal/sphere"
)

// root is twice as wide and high as the world, to hold the upper limits too.
var root = sphere.Cell{Form: sphere.Form{Height: axisBits + 1}}

// grid orders leaves by geohash, which visits quarters in the same order everywhere.
var grid = sphere.NewGrid([4][4]sphere.Step{{{Quarter: 0}, {Quarter: 1}, {Quarter: 2}, {Quarter: 3}}}, disc)

func disc(c sphere.Cell) (center sphere.Point, radius float64) {
	last := uint32(1)<<c.Height - 1
	lo, hi := pointAt(c.I, c.J), pointAt(c.I+last, c.J+last)
	// No path from the center is longer than it would be at the cell's widest.
	widest := sphere.CosLat(max(lo.Lat, -hi.Lat, 0))
	width, height := (hi.Lng-lo.Lng)*widest, hi.Lat-lo.Lat
	center = sphere.Point{Lng: (lo.Lng + hi.Lng) / 2, Lat: (lo.Lat + hi.Lat) / 2}
	return center, math.Sqrt(width*width+height*height) * (sphere.Radian * sphere.EarthRadius / 2)
}

// bound returns the leaves that hold r. If they wrap around the antimeridian,
// MinI is above MaxI.
func bound(r *sphere.Region) sphere.Rect {
	west, east := r.Center.Lng-r.HalfLng, r.Center.Lng+r.HalfLng
	switch {
	case west > -maxLng && east < maxLng:
	case r.HalfLng > 80: // the two ends might reach one hemisphere, and so share a cell
		west, east = -maxLng, maxLng
	case east >= maxLng:
		east -= 360
	default:
		west += 360
	}
	return sphere.Rect{
		MinI: leafNear(west, maxLng), MinJ: leafNear(r.Center.Lat-r.HalfLat, maxLat),
		MaxI: leafNear(east, maxLng), MaxJ: leafNear(r.Center.Lat+r.HalfLat, maxLat),
	}
}

// cover appends to cells, in order, a few that together hold r.
func cover(cells []sphere.Patch, r sphere.Rect) []sphere.Patch {
	const hemisphere = axisBits - 1
	if r.MinI <= r.MaxI {
		return grid.Cover(cells, root, r, hemisphere)
	}
	west, east := r, r
	west.MinI, east.MaxI = 0, axisSize
	cells = grid.Cover(grid.Cover(cells, root, west, hemisphere), root, east, hemisphere)
	slices.SortFunc(cells, func(a, b sphere.Patch) int { return cmp.Compare(a.First, b.First) })
	return cells
}

// A sieve tests keys against a rectangle without decoding them: with the other
// axis masked out, a key sorts as its column or row does. The subtractions wrap
// as the antimeridian does.
type sieve struct{ west, width, south, height uint64 }

func sieveOf(r sphere.Rect) sieve {
	west, south := spread(r.MinI)<<1, spread(r.MinJ)
	return sieve{west, spread(r.MaxI)<<1 - west, south, spread(r.MaxJ) - south}
}

// admits returns 1 if score is in the rectangle, and 0 if not. As in Redis, no
// search finds a score that is off the grid, though Decode gives it a position.
func (s sieve) admits(score float64) int {
	const lastColumn = 2 << (2 * axisBits) // at longitude 180
	key := uint64(int64(score))
	column, row := key&^evenBits, key&evenBits
	if score < 0 || score >= 2*lastColumn || column > lastColumn {
		return 0
	}
	return sphere.OneIf(column-s.west <= s.width) & sphere.OneIf(row-s.south <= s.height)
}

// leafNear is leafOf for a v that may be beyond the limits.
func leafNear(v, limit float64) uint32 { return leafOf(min(max(v, -limit), limit), limit) }
