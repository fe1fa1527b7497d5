package set_test

import (
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cinnabar/cinnabar/set"
)

var operations = map[string]struct {
	build func(...*set.Set[int]) *set.Set[int]
	count func(...*set.Set[int]) int
	walk  func(...*set.Set[int]) iter.Seq[int]
	keeps func(in []bool) bool // given which operands hold a value
}{
	"Union": {set.Union[int], set.UnionCount[int], set.UnionSeq[int], func(in []bool) bool {
		return slices.Contains(in, true)
	}},
	"Inter": {set.Inter[int], set.InterCount[int], set.InterSeq[int], func(in []bool) bool {
		return len(in) > 0 && !slices.Contains(in, false)
	}},
	"Diff": {set.Diff[int], set.DiffCount[int], set.DiffSeq[int], func(in []bool) bool {
		return len(in) > 0 && in[0] && !slices.Contains(in[1:], true)
	}},
}

// randomOperands returns sets of very different sizes, some of them nil or
// repeated, and for each value which of them hold it.
func randomOperands(rng *rand.Rand) (sets []*set.Set[int], holders [][]bool) {
	holders = make([][]bool, []int{6, 6, 30, 70, 150, 400, 1500, 5000}[rng.IntN(8)])
	for i := range rng.IntN(7) {
		density := []float64{0, 0.02, 0.1, 0.5, 0.9, 1}[rng.IntN(6)]
		repeat := i > 0 && rng.IntN(8) == 0
		s := new(set.Set[int])
		for v := range holders {
			in := repeat && holders[v][0] || !repeat && rng.Float64() < density
			if holders[v] = append(holders[v], in); in {
				s.Add(v)
			}
		}
		if repeat {
			s = sets[0]
		} else if s.Len() == 0 && rng.IntN(2) == 0 {
			s = nil
		}
		sets = append(sets, s)
	}
	return sets, holders
}

func valuesWhere(holders [][]bool, keeps func([]bool) bool) (vs []int) {
	for v, in := range holders {
		if keeps(in) {
			vs = append(vs, v)
		}
	}
	return vs
}

func TestAlgebraMatchesTruthTables(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for round := range 250 {
		sets, holders := randomOperands(rng)
		for name, op := range operations {
			want, built := valuesWhere(holders, op.keeps), op.build(sets...)
			if err := built.Check(); err != nil || !slices.Equal(slices.Sorted(built.All()), want) {
				t.Fatalf("round %d: %s has %d members, want %d; Check() = %v", round, name, built.Len(), len(want), err)
			}
			if op.count(sets...) != len(want) || !slices.Equal(slices.Sorted(op.walk(sets...)), want) {
				t.Fatalf("round %d: %sCount or %[2]sSeq is wrong", round, name)
			}
			for range op.walk(sets...) {
				break // the runtime panics if the walk goes on
			}
			built.Add(-1) // must not reach an operand
		}
		for i, s := range sets {
			if !s.Equal(set.Of(valuesWhere(holders, func(in []bool) bool { return in[i] })...)) {
				t.Fatalf("round %d: operand %d has changed", round, i)
			}
			subset := valuesWhere(holders, func(in []bool) bool { return in[i] && !in[0] }) == nil
			equal := valuesWhere(holders, func(in []bool) bool { return in[i] != in[0] }) == nil
			if s.IsSubset(sets[0]) != subset || s.Equal(sets[0]) != equal {
				t.Fatalf("round %d: operand %d: want subset %t and equal %t", round, i, subset, equal)
			}
		}
	}
}

func TestThousandsOfOperands(t *testing.T) {
	const n, k = 100_000, 5000
	sets := []*set.Set[int]{upTo(n)}
	for i := range k {
		sets = append(sets, set.Of(0, i, n+i))
	}
	for name, want := range map[string]int{"Union": n + k, "Inter": 1, "Diff": n - k} {
		op := operations[name]
		got := []int{op.build(sets...).Len(), op.count(sets...), set.Collect(op.walk(sets...)).Len()}
		if !slices.Equal(got, []int{want, want, want}) {
			t.Errorf("%s has sizes %v, want %d", name, got, want)
		}
	}
}
