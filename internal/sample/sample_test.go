package sample_test

import (
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/internal/sample"
)

func seq(draw func(n, count int, yield func(int) bool), n, count int) iter.Seq[int] {
	return func(yield func(int) bool) { draw(n, count, yield) }
}

func TestDistinctYieldsDifferentPositions(t *testing.T) {
	for _, n := range []int{0, 1, 8, 64, 65, 1000} {
		for _, count := range []int{math.MinInt, -1, 0, 1, n / 8, n/8 + 1, n, math.MaxInt} {
			got, want := slices.Sorted(seq(sample.Distinct, n, count)), max(min(n, count), 0)
			if len(got) != want || len(slices.Compact(got)) != want || want > 0 && (got[0] < 0 || got[want-1] >= n) {
				t.Errorf("Distinct(%d, %d) = %v", n, count, got)
			}
		}
	}
}

func TestWithRepeatsYieldsCountPositions(t *testing.T) {
	for _, c := range []struct{ n, count, want int }{{0, math.MaxInt, 0}, {3, math.MinInt, 0}, {3, 0, 0}, {1, 9, 9}} {
		if got := slices.Collect(seq(sample.WithRepeats, c.n, c.count)); !slices.Equal(got, make([]int, c.want)) {
			t.Errorf("WithRepeats(%d, %d) = %v", c.n, c.count, got)
		}
	}
}

func TestEveryPlaceInASampleIsUniform(t *testing.T) {
	const n, each = 24, 1000
	for name, positions := range map[string]iter.Seq[int]{
		"few":     seq(sample.Distinct, n, 3),
		"all":     seq(sample.Distinct, n, n),
		"repeats": seq(sample.WithRepeats, n, math.MaxInt),
	} {
		var counts [3][n]float64
		for range n * each {
			place := 0
			for i := range positions {
				counts[place][i]++
				if place++; place == len(counts) {
					break
				}
			}
		}
		for place := range counts {
			for i, count := range counts[place] {
				if math.Abs(count-each) > 7*math.Sqrt(each) { // by chance, under once in 10^11
					t.Errorf("%s: place %d is %d in %v samples, want about %d", name, place, i, count, each)
				}
			}
		}
	}
}
