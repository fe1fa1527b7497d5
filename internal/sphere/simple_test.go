package sphere

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/golang/geo/s2"
)

func simpleByPairs(v []s2.Point) bool {
	n := len(v)
	for i := range n {
		for j := range i {
			if v[i] == v[j] || s2.CrossingSign(v[i], v[(i+1)%n], v[j], v[(j+1)%n]) == s2.Cross {
				return false
			}
		}
	}
	return true
}

func TestSweepMatchesTestingEveryPair(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	start := FromVector(sweepStart)
	for name, vertex := range map[string]func(i, n int) Point{
		"anywhere": func(int, int) Point { return Point{rng.Float64()*360 - 180, rng.Float64()*180 - 90} },
		"lattice":  func(int, int) Point { return Point{float64(rng.IntN(5) - 2), float64(rng.IntN(5) - 2)} },
		"around the axis": func(i, n int) Point {
			return Point{math.Remainder((float64(i)+1.3*rng.Float64())*360/float64(n), 360), 60 + 29*rng.Float64()}
		},
		"across the start": func(i, n int) Point {
			y, x := math.Sincos((float64(i) + 1.3*rng.Float64()) * 2 * math.Pi / float64(n))
			r := rng.Float64()
			return Point{start.Lng + r*x, start.Lat + r*y}
		},
	} {
		simple := 0
		const rings = 1500
		for range rings {
			ring := make([]s2.Point, 4+rng.IntN(1+rng.IntN(30)))
			for i := range ring {
				ring[i] = vertex(i, len(ring)).Vector()
			}
			if ring = slices.Compact(ring); len(ring) < 3 {
				continue
			}
			want := simpleByPairs(ring)
			if err := checkSimple(ring); (err == nil) != want {
				t.Fatalf("%s: checkSimple(%v) = %v, but simple is %t", name, ring, err, want)
			}
			simple += OneIf(want)
		}
		if simple < rings/50 || simple > rings-rings/50 {
			t.Errorf("%s: %d of %d rings are simple, which tests only one answer", name, simple, rings)
		}
	}
}
