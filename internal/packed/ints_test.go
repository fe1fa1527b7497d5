package packed_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/internal/packed"
)

func TestIntsMatchSortedSlice(t *testing.T) {
	for seed := range uint64(256) {
		r := rand.New(rand.NewPCG(seed, 0))
		centre := []int64{0, 1e18, math.MinInt64, math.MaxInt64}[seed%4]
		var s packed.Ints
		var model []int64
		for range 100 {
			n := centre + int64(r.Uint64())>>(seed/4+r.Uint64N(8))
			if len(model) > 0 && r.IntN(4) == 0 {
				n = model[r.IntN(len(model))]
			}
			want, present := slices.BinarySearch(model, n)
			if i, found := s.Search(n); i != want || found != present {
				t.Fatalf("Search(%d) = %d, %t in %v", n, i, found, model)
			}
			if present {
				s.Delete(want)
				model = slices.Delete(model, want, want+1)
			} else {
				s.Insert(want, n)
				model = slices.Insert(model, want, n)
			}
		}
		probes := []int64{centre, math.MinInt64}
		for i := 0; i < len(model); i += 1 + r.IntN(8) {
			probes = append(probes, model[i], model[i]+1)
		}
		positions := make([]int, len(probes))
		s.FindEach(probes, positions)
		for i, n := range probes {
			if positions[i] != slices.Index(model, n) {
				t.Fatalf("%d is found at %d in %v", n, positions[i], model)
			}
		}
		for i, want := range model {
			if s.At(i) != want || s.Len() != len(model) || !packed.Page(s).IsInts() {
				t.Fatalf("member %d of %d is %d, want %v", i, s.Len(), s.At(i), model)
			}
		}
	}
}

func TestIntsAreAsNarrowAsTheirRange(t *testing.T) {
	var s packed.Ints
	for i := range int64(500) {
		s.Insert(0, 1e18-100*i)
	}
	if len(s)/500 != 2 {
		t.Errorf("500 members within 50,000 take %d bytes, want 2 each", len(s))
	}
}
