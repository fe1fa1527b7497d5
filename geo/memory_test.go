// The race detector changes what is allocated.
//go:build !race

package geo_test

import (
	"math"
	"runtime"
	"testing"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/internal/sphere/spheretest"
)

func heapBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestMemoryUsageFollowsTheHeap(t *testing.T) {
	for _, c := range []struct{ added, kept, copies int }{{5, 5, 2000}, {60, 60, 200}, {1000, 1000, 20}, {50_000, 50_000, 1}, {50_000, 10_000, 1}} {
		points, indexes := spheretest.NewGenerator(1, 90).Points(c.added), make([]*geo.Index[int], c.copies)
		before := heapBytes()
		for i := range indexes {
			indexes[i] = indexOf(t, points)
			for member := c.kept; member < c.added; member++ {
				indexes[i].Remove(member)
			}
		}
		if held, estimate := (heapBytes()-before)/c.copies, indexes[0].MemoryUsage(); math.Abs(float64(estimate)/float64(held)-1) > 0.15 {
			t.Errorf("%+v: the index holds %d bytes and estimates %d", c, held, estimate)
		}
		runtime.KeepAlive(points)
	}
}
