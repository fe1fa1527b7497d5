package set_test

import (
	"iter"
	"math"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/set"
)

func TestLoopThatChangesItsMemberMeetsEachOnce(t *testing.T) {
	type ints = *set.Set[int]
	walks := map[string]func(all, evens, none ints) iter.Seq[int]{
		"All":      func(all, _, _ ints) iter.Seq[int] { return all.All() },
		"Sample":   func(all, _, _ ints) iter.Seq[int] { return all.Sample(math.MaxInt) },
		"InterSeq": func(all, evens, _ ints) iter.Seq[int] { return set.InterSeq(all, evens) },
		"DiffSeq":  func(all, evens, none ints) iter.Seq[int] { return set.DiffSeq(all, evens, none) },
		"UnionSeq": func(all, evens, none ints) iter.Seq[int] { return set.UnionSeq(evens, all, none) },
		"Scan": func(all, _, _ ints) iter.Seq[int] {
			return func(yield func(int) bool) { all.Scan(0, math.MaxInt, func(v int) { yield(v) }) }
		},
	}
	changes := map[string]func(all, evens ints, v int){
		"remove from one":  func(all, _ ints, v int) { all.Remove(v) },
		"remove from both": func(all, evens ints, v int) { all.Remove(v); evens.Remove(v) },
		"put back":         func(all, _ ints, v int) { all.Remove(v); all.Add(v) },
		"add to the other": func(_, evens ints, v int) { evens.Add(v) },
	}
	for _, n := range []int{6, 40, 1000} {
		for walk, seq := range walks {
			for change, apply := range changes {
				var all, evens, none set.Set[int]
				for v := range n {
					all.Add(v)
					evens.Add(v &^ 1)
				}
				want := slices.Sorted(seq(&all, &evens, &none))
				var got []int
				for v := range seq(&all, &evens, &none) {
					got = append(got, v)
					apply(&all, &evens, v)
				}
				if slices.Sort(got); len(want) < n/2 || !slices.Equal(got, want) {
					t.Errorf("%s of %d with %q yields %d members, want each of %d once", walk, n, change, len(got), len(want))
				}
			}
		}
	}
}
