package spheretest

import (
	"math"

	"github.com/cinnabar/cinnabar/geo"
)

// RayCast reports whether p is in any of parts, each an outer ring and then its
// holes, by testing every edge. It may say either for a point on an edge.
func RayCast(parts [][]geo.Ring, p geo.Point) bool {
	for _, rings := range parts {
		in := surrounds(rings[0], p)
		for _, hole := range rings[1:] {
			in = in && !surrounds(hole, p)
		}
		if in {
			return true
		}
	}
	return false
}

func surrounds(ring geo.Ring, p geo.Point) (odd bool) {
	a := ring[len(ring)-1]
	for _, b := range ring {
		if (a.Lat > p.Lat) != (b.Lat > p.Lat) && p.Lng < a.Lng+(p.Lat-a.Lat)*(b.Lng-a.Lng)/(b.Lat-a.Lat) {
			odd = !odd
		}
		a = b
	}
	return odd
}

// Parts returns the parts of a region, which may overlap, and run into the limits
// of the map. Some have holes, and some cross themselves.
func (g *Generator) Parts() [][]geo.Ring {
	parts := make([][]geo.Ring, 1+g.IntN(1+g.IntN(12)))
	for i := range parts {
		center, size := g.Point(), 300*math.Pow(1e-5, g.Float64())
		parts[i] = []geo.Ring{g.blot(center, size, 0.5)}
		if parts[i][0] = append(parts[i][0], center); g.IntN(2) == 0 {
			// Each hole shares a vertex with the outer ring, and so is not outside it.
			for range g.IntN(5) {
				parts[i] = append(parts[i], append(g.blot(center, size/2, 0.1), center))
			}
		}
	}
	return parts
}

// blot returns a ring around center, from a share of size to size degrees away.
func (g *Generator) blot(center geo.Point, size, share float64) geo.Ring {
	ring := make(geo.Ring, 5+g.IntN(1+g.IntN(100)))
	for i := range ring {
		y, x := math.Sincos((float64(i) + 1.2*g.Float64()) * 2 * math.Pi / float64(len(ring)))
		r := size * (share + (1-share)*g.Float64())
		ring[i] = geo.Point{Lng: min(max(center.Lng+r*x, -180), 180), Lat: min(max(center.Lat+r*y, -90), 90)}
	}
	return ring
}
