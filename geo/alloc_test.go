//go:build !race

// The race detector makes sync.Pool drop what it is given.

package geo_test

import (
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere/spheretest"
)

func TestAllocations(t *testing.T) {
	for _, n := range []int{10, 5000} {
		points := spheretest.NewGenerator(1, 90).Points(n)
		g, step := indexOf(t, points), 0
		for _, tc := range []struct {
			name string
			want float64
			run  func()
		}{
			{"Distance", 0, func() { g.Distance(1, 2) }},
			{"a move", 0, func() { step++; _, _ = g.Add(0, points[1+step%2]) }},
			{"a circle", 1, func() { _, _ = g.Within(geo.Circle{Center: points[1], Radius: geo.Mile}) }},
			{"a box", 1, func() { _, _ = g.Within(geo.Box{Center: points[1], Width: 1e6, Height: 1e6}) }},
		} {
			if got := testing.AllocsPerRun(50, tc.run); got != tc.want {
				t.Errorf("%s among %d allocates %v times, want %v", tc.name, n, got, tc.want)
			}
		}
	}
}
