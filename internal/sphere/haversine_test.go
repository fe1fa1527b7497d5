package sphere

import (
	"math"
	"testing"
)

func TestSeriesMatchPackageMath(t *testing.T) {
	for _, tc := range []struct {
		name      string
		got, want func(float64) float64
		limit     float64
	}{
		{"sin", sin, math.Sin, math.Pi / 2},
		{"sinSmall", sinSmall, math.Sin, smallAngle},
		{"asin", asin, math.Asin, 2 * smallAngle},
	} {
		for i := range 10001 {
			x := tc.limit * float64(i) / 10000
			if got, want := tc.got(x), tc.want(x); math.Abs(got-want) > 7e-16*want {
				t.Fatalf("%s(%v) = %v, want %v", tc.name, x, got, want)
			}
		}
	}
}
