package span_test

import (
	"math"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/internal/span"
)

func TestClampSelectsTheIndexesBetweenTheEnds(t *testing.T) {
	ends := []int64{math.MinInt64, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, math.MaxInt64}
	for n := range int64(5) {
		for _, start := range ends {
			for _, stop := range ends {
				var got, want []int64
				for i := range n { // element i is also element i-n
					if (start >= 0 && start <= i || start <= i-n) && (i <= stop || stop < 0 && i-n <= stop) {
						want = append(want, i)
					}
				}
				from, to := span.Clamp(start, stop, n)
				if from < 0 || from > to || to > n {
					t.Fatalf("Clamp(%d, %d, %d) = %d, %d", start, stop, n, from, to)
				}
				for i := from; i < to; i++ {
					got = append(got, i)
				}
				if !slices.Equal(got, want) {
					t.Errorf("Clamp(%d, %d, %d) selects %v, want %v", start, stop, n, got, want)
				}
			}
		}
	}
}
