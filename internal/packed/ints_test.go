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
		for range 100 + 600*int(seed%8/7) {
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
		probes := []int64{centre, 0, math.MinInt64}
		for i := 0; i < len(model); i += 1 + r.IntN(8) {
			probes = append(probes, model[i], model[i]+1)
		}
		positions := make([]int, len(probes))
		for _, probes := range [][]int64{probes, slices.Sorted(slices.Values(probes))[r.IntN(len(probes)):]} {
			s.FindEach(probes, positions)
			for i, n := range probes {
				if positions[i] != slices.Index(model, n) {
					t.Fatalf("%d is found at %d in %v", n, positions[i], model)
				}
			}
		}
		var c packed.IntCursor
		from := r.IntN(len(model) + 1)
		c.Seek(s, from)
		for i, want := range model {
			if i >= from && c.Read() != want {
				t.Fatalf("a walk from %d did not meet %d at %d in %v", from, want, i, model)
			}
			if s.At(i) != want || s.Len() != len(model) || !packed.Page(s).IsInts() {
				t.Fatalf("member %d of %d is %d, want %v", i, s.Len(), s.At(i), model)
			}
		}
	}
}

// A set of n among u numbers needs log2(u/n) + 1.44 bits for each.
func TestIntsAreAsNarrowAsTheirGaps(t *testing.T) {
	const n = 500
	r := rand.New(rand.NewPCG(1, 2))
	for _, gap := range []int64{1, 3, 100, 5000, 1 << 30, 16e15} {
		for _, order := range [][]int{r.Perm(n), slices.Sorted(slices.Values(r.Perm(n)))} {
			for range 2 {
				var s packed.Ints
				for _, i := range order {
					member := 1e18 + gap*int64(i)
					at, _ := s.Search(member)
					s.Insert(at, member)
				}
				if most := math.Log2(float64(gap)) + 1.44 + 7; float64(8*len(s))/n > most || s.At(n-1) != 1e18+gap*(n-1) {
					t.Errorf("members %d apart take %d bits each, want %.0f at most", gap, 8*len(s)/n, most)
				}
				slices.Reverse(order)
			}
		}
	}
}

func TestWideIntsTakeLessThanEightBytesEach(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 50 {
		for s := new(packed.Ints); s.Len() < 100; {
			n := 1e18 + r.Int64N(8e18)
			at, _ := s.Search(n)
			if s.Insert(at, n); s.Len() > 48 && len(*s) > 8*s.Len() {
				t.Fatalf("%d members take %d bytes", s.Len(), len(*s))
			}
		}
	}
}
