// Package geokey reads a sorted set as Redis reads a geo key: each score is a
// 52-bit geohash, which stands for the center of one leaf of a grid.
package geokey

import (
	"math"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere"
)

const (
	maxLng = 180
	maxLat = 85.05112878 // where the web's Mercator maps end

	// Each axis has 2^axisBits leaves. A point on an axis's upper limit falls in
	// one more beyond them, as it does in Redis.
	axisBits = 26
	axisSize = 1 << axisBits
)

// Encode returns the score of p, or a [geo.ErrInvalidPoint] if p is beyond
// Redis's limits.
func Encode(p geo.Point) (score float64, err error) {
	if err := sphere.Point(p).Validate(maxLat); err != nil {
		return 0, err
	}
	return float64(interleave(leafOf(p.Lng, maxLng), leafOf(p.Lat, maxLat))), nil
}

// Decode returns the position that any score stands for.
func Decode(score float64) geo.Point { return geo.Point(pointAt(deinterleave(keyOf(score)))) }

// Distance returns the distance between two valid points.
func Distance(a, b geo.Point) geo.Distance { return a.DistanceTo(b) }

// Hash returns the standard geohash of a score's position. Redis has only 52
// bits for the 55 of 11 characters, and always ends with a 0.
func Hash(score float64) string {
	const alphabet = "0123456789bcdefghjkmnpqrstuvwxyz"
	p := Decode(score)
	key := interleave(leafOf(p.Lng, maxLng), leafOf(p.Lat, 90))
	hash := [11]byte{10: alphabet[0]}
	for i := range 10 {
		hash[i] = alphabet[key>>(2*axisBits-5*(i+1))&31]
	}
	return string(hash[:])
}

// keyOf converts a score as Redis does on x86-64. Go, like C, leaves the result
// for a float that is out of range to the processor.
func keyOf(score float64) uint64 {
	switch {
	case score >= 0 && score < 1<<64:
		return uint64(score)
	case score < 0 && score > math.MinInt64:
		return uint64(int64(score))
	case score > 0:
		return 0
	}
	return 1 << 63
}

// leafOf returns the index of the leaf that holds v, on an axis from -limit to limit.
func leafOf(v, limit float64) uint32 { return uint32((v + limit) / (2 * limit) * axisSize) }

// centerOf returns the center of a leaf, in the steps by which Redis rounds. The
// conversions stop the compiler from fusing them.
func centerOf(leaf uint32, limit float64) float64 {
	width, i := 2*limit/axisSize, float64(leaf)
	center := ((float64(i*width) - limit) + (float64((i+1)*width) - limit)) / 2
	if center > limit {
		return limit
	}
	return center
}

func pointAt(column, row uint32) sphere.Point {
	return sphere.Point{Lng: centerOf(column, maxLng), Lat: centerOf(row, maxLat)}
}

// interleave puts the row in the even bits and the column in the odd ones.
func interleave(column, row uint32) uint64 { return spread(column)<<1 | spread(row) }

func deinterleave(key uint64) (column, row uint32) { return squash(key >> 1), squash(key) }

const evenBits = 0x5555555555555555

// spread moves bit n to bit 2n, and squash moves it back.
func spread(v uint32) uint64 {
	x := uint64(v)
	x = (x | x<<16) & 0x0000ffff0000ffff
	x = (x | x<<8) & 0x00ff00ff00ff00ff
	x = (x | x<<4) & 0x0f0f0f0f0f0f0f0f
	x = (x | x<<2) & 0x3333333333333333
	return (x | x<<1) & evenBits
}

func squash(x uint64) uint32 {
	x &= evenBits
	x = (x | x>>1) & 0x3333333333333333
	x = (x | x>>2) & 0x0f0f0f0f0f0f0f0f
	x = (x | x>>4) & 0x00ff00ff00ff00ff
	x = (x | x>>8) & 0x0000ffff0000ffff
	return uint32(x | x>>16)
}
