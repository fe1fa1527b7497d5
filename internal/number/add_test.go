package number_test

import (
	"errors"
	"math"
	"testing"

	"github.com/cinnabar/cinnabar/internal/number"
)

func TestAddMatchesWiderArithmetic(t *testing.T) {
	addEveryPair[int8](t, math.MinInt8, math.MaxInt8)
	addEveryPair[uint8](t, 0, math.MaxUint8)
}

func addEveryPair[N int8 | uint8](t *testing.T, lowest, highest int) {
	for a := lowest; a <= highest; a++ {
		for b := lowest; b <= highest; b++ {
			want, wantErr := a+b, error(nil)
			if want < lowest || want > highest {
				want, wantErr = 0, number.ErrOverflow
			}
			if got, err := number.Add(N(a), N(b)); int(got) != want || !errors.Is(err, wantErr) {
				t.Fatalf("Add(%d, %d) = %d, %v; want %d, %v", a, b, got, err, want, wantErr)
			}
		}
	}
}

func TestAddFloatsFailsOnlyOnNaN(t *testing.T) {
	inf := math.Inf(1)
	for _, c := range []struct {
		a, b, want float64
		err        error
	}{
		{1.5, -2, -0.5, nil},
		{1e300, 1, 1e300, nil},
		{math.MaxFloat64, math.MaxFloat64, inf, nil},
		{-inf, 1, -inf, nil},
		{inf, -inf, 0, number.ErrNaN},
		{1, math.NaN(), 0, number.ErrNaN},
	} {
		if got, err := number.Add(c.a, c.b); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("Add(%v, %v) = %v, %v; want %v, %v", c.a, c.b, got, err, c.want, c.err)
		}
	}
}
