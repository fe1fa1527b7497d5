package value

import (
	"iter"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/set"
)

// SetOp is an operation of the set package, for both kinds of member.
type SetOp struct {
	ints  func(...*set.Set[int64]) iter.Seq[int64]
	texts func(...*set.Set[string]) iter.Seq[string]
}

// The operations on sets.
var (
	Inter = SetOp{set.InterSeq[int64], set.InterSeq[string]}
	Union = SetOp{set.UnionSeq[int64], set.UnionSeq[string]}
	Diff  = SetOp{set.DiffSeq[int64], set.DiffSeq[string]}
)

// Members is the lazy result of a [SetOp].
type Members struct {
	ints  iter.Seq[int64]
	texts iter.Seq[string]
}

// Of applies op to sets, of which nil ones are empty.
func (op SetOp) Of(sets []*Set) Members {
	ints, texts := make([]*set.Set[int64], len(sets)), make([]*set.Set[string], len(sets))
	for i, s := range sets {
		if s != nil {
			large := s.unpacked(func(member string) string { return member })
			ints[i], texts[i] = &large.ints, &large.texts
		}
	}
	return Members{op.ints(ints...), op.texts(texts...)}
}

// All yields the members as strings.
func (m Members) All(yield func(string) bool) {
	var block strings.Builder // integers share an allocation
	for n := range m.ints {
		var buf [20]byte
		digits := strconv.AppendInt(buf[:0], n, 10)
		if block.Cap()-block.Len() < len(digits) {
			size := min(2*block.Cap()+256, 4096)
			block.Reset()
			block.Grow(size)
		}
		block.Write(digits)
		if !yield(block.String()[block.Len()-len(digits):]) {
			return
		}
	}
	m.texts(yield)
}

// Count returns the number of members, stopping at limit unless that is 0.
func (m Members) Count(limit int) (n int) {
	for range m.ints {
		if n++; n == limit {
			return n
		}
	}
	for range m.texts {
		if n++; n == limit {
			return n
		}
	}
	return n
}

// Collect returns a new set of the members.
func (m Members) Collect() *Set {
	s := New[Set]()
	s.large = &largeSet{ints: *set.Collect(m.ints)}
	for member := range m.texts {
		s.large.texts.Add(strings.Clone(member)) // it may be part of a packed set
		s.large.textBytes += TextSize(len(member))
	}
	if s.Len() <= packMaxElements {
		s.pack(nil)
	}
	return s
}

// ScoredSet lets a Set be an operand of the zset package: every member scores 1.
type ScoredSet struct{ *Set }

// Score implements zset.Source.
func (s ScoredSet) Score(member string) (float64, bool) { return 1, s.Contains(member) }

// All implements zset.Source. It yields copies, which a result may keep.
func (s ScoredSet) All() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for member := range s.Set.All() {
			if !yield(strings.Clone(member), 1) {
				return
			}
		}
	}
}
