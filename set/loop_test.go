package set_test

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/cinnabar/cinnabar/set"
)

func TestLoopThatChangesItsMemberMeetsEachOnce(t *testing.T) {
	loopMeetsEachOnce(t, func(i int) int { return i }, 6, 40, 1000)
	loopMeetsEachOnce(t, strconv.Itoa, 6000) // which change form on the way
}

func loopMeetsEachOnce[T cmp.Ordered](t *testing.T, member func(int) T, sizes ...int) {
	type sets = *set.Set[T]
	walks := map[string]func(all, evens, none sets) iter.Seq[T]{
		"All":      func(all, _, _ sets) iter.Seq[T] { return all.All() },
		"Sample":   func(all, _, _ sets) iter.Seq[T] { return all.Sample(math.MaxInt) },
		"InterSeq": func(all, evens, _ sets) iter.Seq[T] { return set.InterSeq(all, evens) },
		"DiffSeq":  func(all, evens, none sets) iter.Seq[T] { return set.DiffSeq(all, evens, none) },
		"UnionSeq": func(all, evens, none sets) iter.Seq[T] { return set.UnionSeq(evens, all, none) },
		"Scan": func(all, _, _ sets) iter.Seq[T] {
			return func(yield func(T) bool) { all.Scan(0, math.MaxInt, func(v T) { yield(v) }) }
		},
	}
	changes := map[string]func(all, evens sets, v T){
		"remove from one":  func(all, _ sets, v T) { all.Remove(v) },
		"remove from both": func(all, evens sets, v T) { all.Remove(v); evens.Remove(v) },
		"put back":         func(all, _ sets, v T) { all.Remove(v); all.Add(v) },
		"add to the other": func(_, evens sets, v T) { evens.Add(v) },
	}
	for _, n := range sizes {
		for walk, seq := range walks {
			for change, apply := range changes {
				var all, evens, none set.Set[T]
				for v := range n {
					all.Add(member(v))
					evens.Add(member(v &^ 1))
				}
				want := slices.Sorted(seq(&all, &evens, &none))
				var got []T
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
