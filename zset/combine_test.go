package zset_test

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/zset"
)

// plain is a Source that is not a Set.
type plain[S zset.Score] map[string]S

func (p plain[S]) Len() int                  { return len(p) }
func (p plain[S]) All() iter.Seq2[string, S] { return maps.All(p) }

func (p plain[S]) Score(member string) (S, bool) {
	score, ok := p[member]
	return score, ok
}

func (p plain[S]) sorted() []pair[string, S] {
	return slices.SortedFunc(slices.Values(pairs(p.All())), pair[string, S].compare)
}

// combined is the model: each member's total, and the number of sets that have it.
func combined(opts zset.CombineOptions[float64], sets []plain[float64]) (plain[float64], map[string]int) {
	order := make([]int, len(sets))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return len(sets[i]) - len(sets[j]) })
	totals, counts := plain[float64]{}, map[string]int{}
	for _, i := range order {
		for member, score := range sets[i] {
			if opts.Weights != nil {
				score = float64(score * opts.Weights[i])
			}
			if total, ok := totals[member]; ok {
				score = []float64{zset.Sum: total + score, zset.Min: min(total, score), zset.Max: max(total, score)}[opts.Aggregate]
			}
			totals[member] = score
			counts[member]++
		}
	}
	return totals, counts
}

func TestCombinationsMatchMaps(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var models []plain[float64]
		var sets []zset.Source[string, float64]
		opts, weighted := zset.CombineOptions[float64]{Aggregate: zset.Aggregate(rng.IntN(3))}, rng.IntN(2) == 0
		universe := []int{5, 50, 400}[rng.IntN(3)]
		for range 1 + rng.IntN(4) {
			model := plain[float64]{}
			for range rng.IntN(2 * universe) {
				model[name(rng.IntN(universe))] = float64(rng.IntN(30)) / 10
			}
			var set zset.Source[string, float64] = model
			if rng.IntN(4) > 0 {
				set, _ = zset.Collect(model.All())
			}
			if models, sets = append(models, model), append(sets, set); weighted {
				opts.Weights = append(opts.Weights, rng.NormFloat64())
			}
		}

		check := func(what string, got *board, err error, want plain[float64]) {
			if err != nil || got.Check() != nil || !slices.Equal(pairs(got.All()), want.sorted()) {
				t.Fatalf("%s with %+v of %v = %v, %v; want %v", what, opts, models, got, err, want.sorted())
			}
			for got.Len() > 0 { // would show in an input that shares memory with it
				got.PopMin()
			}
		}
		want, counts := combined(opts, models)
		got, err := zset.UnionWith(opts, sets...)
		check("UnionWith", got, err, want)

		maps.DeleteFunc(want, func(member string, _ float64) bool { return counts[member] < len(sets) })
		got, err = zset.InterWith(opts, sets...)
		check("InterWith", got, err, want)
		if all, some := zset.InterCount(sets...), zset.InterCountUpTo(3, sets...); all != len(want) || some != min(all, 3) {
			t.Fatalf("InterCount = %d, and %d with a limit of 3; want %d", all, some, len(want))
		}

		want = maps.Clone(models[0])
		maps.DeleteFunc(want, func(member string, _ float64) bool { return counts[member] > 1 })
		check("Diff", zset.Diff(sets...), nil, want)

		for i, set := range sets {
			if !maps.Equal(maps.Collect(set.All()), models[i]) {
				t.Fatalf("input %d changed", i)
			}
		}
	}
}

// combineBoth returns the one score in the union and in the intersection of
// sets that each hold the same member.
func combineBoth[S zset.Score](t *testing.T, scores []S, opts zset.CombineOptions[S]) (S, error) {
	t.Helper()
	var sets []plain[S]
	for _, score := range scores {
		sets = append(sets, plain[S]{"m": score})
	}
	union, err := zset.UnionWith(opts, sets...)
	inter, interErr := zset.InterWith(opts, sets...)
	if fmt.Sprint(err) != fmt.Sprint(interErr) || err == nil && !slices.Equal(pairs(union.All()), pairs(inter.All())) {
		t.Errorf("the union and intersection of %v with %+v differ", scores, opts)
	}
	if err != nil {
		return 0, err
	}
	score, _ := union.Score("m")
	return score, nil
}

func TestCombiningInfinities(t *testing.T) {
	for _, tc := range []struct {
		scores, weights []float64
		want            float64
	}{
		{[]float64{inf, -inf}, nil, 0},
		{[]float64{inf, -inf, 2}, nil, 2},
		{[]float64{5, inf}, []float64{1, 0}, 5},
		{[]float64{0, 5}, []float64{inf, 1}, 5},
		{[]float64{inf, 1}, []float64{-1, 1}, -inf},
		{[]float64{nan, 1}, nil, 1},
	} {
		if got, err := combineBoth(t, tc.scores, zset.CombineOptions[float64]{Weights: tc.weights}); got != tc.want || err != nil {
			t.Errorf("%v times %v = %v, %v; want %v", tc.scores, tc.weights, got, err, tc.want)
		}
	}
}

func TestCombiningIntegersNeverWraps(t *testing.T) {
	for a := math.MinInt8; a <= math.MaxInt8; a++ {
		for _, b := range []int{math.MinInt8, -65, -64, -2, -1, 0, 1, 2, 3, 64, math.MaxInt8} {
			check := func(op string, want int, scores, weights []int8) {
				got, err := combineBoth(t, scores, zset.CombineOptions[int8]{Weights: weights})
				if fits := want == int(int8(want)); fits && (int(got) != want || err != nil) || !fits && !errors.Is(err, zset.ErrOverflow) {
					t.Fatalf("%d %s %d = %d, %v", a, op, b, got, err)
				}
			}
			check("+", a+b, []int8{int8(a), int8(b)}, nil)
			check("*", a*b, []int8{int8(a)}, []int8{int8(b)})
		}
	}
}

func TestBadCombineOptions(t *testing.T) {
	for _, tc := range []struct {
		opts zset.CombineOptions[float64]
		want error
	}{
		{zset.CombineOptions[float64]{Weights: []float64{1}}, zset.ErrInvalidOptions},
		{zset.CombineOptions[float64]{Weights: []float64{1, 2, 3}}, zset.ErrInvalidOptions},
		{zset.CombineOptions[float64]{Aggregate: zset.Max + 1}, zset.ErrInvalidOptions},
		{zset.CombineOptions[float64]{Weights: []float64{1, nan}}, zset.ErrNaN},
	} {
		if _, err := combineBoth(t, []float64{1, 2}, tc.opts); !errors.Is(err, tc.want) {
			t.Errorf("%+v: got %v, want %v", tc.opts, err, tc.want)
		}
	}
}

func TestMissingOperandsAreEmpty(t *testing.T) {
	s := numbered(3)
	for _, tc := range []struct {
		sets []zset.Source[string, float64]
		want [4]int
	}{
		{nil, [4]int{}},
		{[]zset.Source[string, float64]{s, nil}, [4]int{3, 0, 0, 3}},
		{[]zset.Source[string, float64]{(*board)(nil), s}, [4]int{3, 0, 0, 0}},
	} {
		union, _ := zset.Union(tc.sets...)
		inter, _ := zset.Inter(tc.sets...)
		if got := [4]int{union.Len(), inter.Len(), zset.InterCount(tc.sets...), zset.Diff(tc.sets...).Len()}; got != tc.want {
			t.Errorf("the sizes for %v are %v, want %v", tc.sets, got, tc.want)
		}
	}
}

func TestCollect(t *testing.T) {
	eachForm(t, func(t *testing.T, s *board, _ int) {
		andThen := func(score float64) iter.Seq2[string, float64] {
			return func(yield func(string, float64) bool) {
				s.All()(yield)
				yield(name(0), score)
			}
		}
		if _, err := zset.Collect(andThen(nan)); !errors.Is(err, zset.ErrNaN) {
			t.Errorf("got %v, want ErrNaN", err)
		}
		got, _ := zset.Collect(andThen(inf))
		if rank, _ := got.RevRank(name(0)); rank != 0 || got.Len() != s.Len() {
			t.Errorf("a repeated member is at %d from the top of %d", rank, got.Len())
		}
	})
	if s, err := zset.Collect[int, int](nil); err != nil || s.Len() != 0 {
		t.Errorf("Collect(nil) = %v, %v", s, err)
	}
}
