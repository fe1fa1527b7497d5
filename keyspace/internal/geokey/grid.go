package geokey

import (
	"cmp"
	"math"
	"slices"

	"github.com/cinnabar/cinnabar/internal/sphere"
	"github.com/cinnabar/cinnabar/zset"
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

// cover appends to cells, in order, a few that together hold r.
func cover(cells []sphere.Cell, r *sphere.Region) []sphere.Cell {
	south, north := leafNear(r.Center.Lat-r.HalfLat, maxLat), leafNear(r.Center.Lat+r.HalfLat, maxLat)
	span := func(west, east float64) {
		rect := sphere.Rect{MinI: leafNear(west, maxLng), MaxI: leafNear(east, maxLng), MinJ: south, MaxJ: north}
		cells = grid.Cover(cells, root, rect, axisBits-1) // no cell spans both hemispheres
	}
	west, east := r.Center.Lng-r.HalfLng, r.Center.Lng+r.HalfLng
	switch {
	case west > -maxLng && east < maxLng:
		span(west, east)
		return cells
	case r.HalfLng > 80: // two spans might reach the same hemisphere, and share a cell
		span(-maxLng, maxLng)
		return cells
	case east >= maxLng:
		east -= 360
	default:
		west += 360
	}
	span(-maxLng, east)
	span(west, maxLng)
	slices.SortFunc(cells, func(a, b sphere.Cell) int { return cmp.Compare(a.First, b.First) })
	return cells
}

// leafNear is leafOf for a v that may be beyond the limits.
func leafNear(v, limit float64) uint32 { return leafOf(min(max(v, -limit), limit), limit) }

// locate returns the position of a key, and false if Encode never makes that key.
// Redis finds no such member of a plain sorted set.
func locate(key uint64) (p sphere.Point, ok bool) {
	column, row := deinterleave(key)
	return pointAt(column, row), column <= axisSize && row <= axisSize
}

// scoresOf returns the scores that are truncated to the keys from first to last.
func scoresOf(first, last uint64) zset.Interval[float64] {
	return zset.Interval[float64]{Min: scoreFrom(first), Max: scoreFrom(last + 1), ExcludeMax: true}
}

// scoreFrom returns the least float that is not below key, which is at most 2^54.
func scoreFrom(key uint64) float64 {
	if key > 1<<53 {
		key += key & 1
	}
	return float64(int64(key))
}
