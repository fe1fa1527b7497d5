//go:build !race

// The race detector makes sync.Pool drop what it is given.

package geokey_test

import (
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere/spheretest"
	"github.com/cinnabar/cinnabar/keyspace/internal/geokey"
)

func TestSearchAllocatesOnlyItsResult(t *testing.T) {
	for n, want := range map[int]float64{10: 2, 20_000: 1} { // a page's text is copied
		points := spheretest.NewGenerator(1, maxLat).Points(n)
		f := newFixture(t, points)
		for _, q := range []geokey.Query{{}, {Sorted: true}, {Count: 5}} {
			for _, p := range points[:10] {
				got := testing.AllocsPerRun(10, func() {
					_, _ = geokey.Search[hit](&f.set, geo.Circle{Center: p, Radius: geo.Mile}, q)
				})
				if got != want {
					t.Fatalf("%+v among %d allocates %v times", q, n, got)
				}
			}
		}
	}
}
