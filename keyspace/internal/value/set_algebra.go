package value

import (
	"iter"
	"slices"

	"github.com/cinnabar/cinnabar/set"
)

// SetOp is an operation of the set package.
type SetOp struct {
	seq func(...*set.Set[string]) iter.Seq[string]
}

// The operations on sets.
var (
	Inter = &SetOp{set.InterSeq[string]}
	Union = &SetOp{set.UnionSeq[string]}
	Diff  = &SetOp{set.DiffSeq[string]}
)

// Members is the result of a [SetOp].
type Members iter.Seq[string]

// Of applies op to sets, of which nil ones are empty.
func (op *SetOp) Of(sets []*Set) Members {
	operands := make([]*set.Set[string], len(sets))
	for i, s := range sets {
		if s != nil {
			operands[i] = &s.members
		}
	}
	return Members(op.seq(operands...))
}

// Slice returns the members as strings.
func (m Members) Slice() []string { return slices.Collect(iter.Seq[string](m)) }

// Count returns the number of members, stopping at limit unless that is 0.
func (m Members) Count(limit int) (n int) {
	for range m {
		if n++; n == limit {
			break
		}
	}
	return n
}

// Collect returns a new set of the members.
func (m Members) Collect() *Set {
	s := new(Set)
	for member := range m {
		s.Add(nil, member)
	}
	return s
}

// ScoredSet lets a Set be an operand of the zset package: every member scores 1.
type ScoredSet struct{ *Set }

// Score implements zset.Source.
func (s ScoredSet) Score(member string) (float64, bool) { return 1, s.Contains(member) }

// All implements zset.Source.
func (s ScoredSet) All() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		s.Set.All()(func(member string) bool { return yield(member, 1) })
	}
}
