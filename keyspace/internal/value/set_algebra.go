package value

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/cinnabar/cinnabar/set"
)

// SetOp is an operation of the set package, for both kinds of member.
type SetOp struct {
	ints  algebra[int64]
	texts algebra[string]
	// contributes reports whether a member of sets[i] goes into the result. It
	// is quicker to ask that of a few packed sets than to unpack them.
	contributes func(sets []*Set, i int, member string) bool
}

// algebra is one operation, lazy and not.
type algebra[T comparable] struct {
	seq   func(...*set.Set[T]) iter.Seq[T]
	build func(...*set.Set[T]) *set.Set[T]
}

// The operations on sets.
var (
	Inter = &SetOp{
		algebra[int64]{set.InterSeq[int64], set.Inter[int64]}, algebra[string]{set.InterSeq[string], set.Inter[string]},
		func(sets []*Set, i int, member string) bool {
			return i == 0 && holders(sets[1:], member) == len(sets)-1
		},
	}
	Union = &SetOp{
		algebra[int64]{set.UnionSeq[int64], set.Union[int64]}, algebra[string]{set.UnionSeq[string], set.Union[string]},
		func(sets []*Set, i int, member string) bool {
			return holders(sets[:i], member) == 0
		},
	}
	Diff = &SetOp{
		algebra[int64]{set.DiffSeq[int64], set.Diff[int64]}, algebra[string]{set.DiffSeq[string], set.Diff[string]},
		func(sets []*Set, i int, member string) bool {
			return i == 0 && holders(sets[1:], member) == 0
		},
	}
)

func holders(sets []*Set, member string) (n int) {
	for _, s := range sets {
		if s != nil && s.Contains(member) {
			n++
		}
	}
	return n
}

// Members is the result of a [SetOp]: a few strings, or else the operation and
// its operands, which it has yet to combine.
type Members struct {
	few   []string
	op    *SetOp
	ints  []*set.Set[int64]
	texts []*set.Set[string]
}

// Of applies op to sets, of which nil ones are empty.
func (op *SetOp) Of(sets []*Set) Members {
	if len(sets) <= 4 && !slices.ContainsFunc(sets, func(s *Set) bool { return s != nil && s.large != nil }) {
		return op.ofPacked(sets)
	}
	ints, texts := make([]*set.Set[int64], len(sets)), make([]*set.Set[string], len(sets))
	for i, s := range sets {
		if s != nil {
			large := s.unpacked()
			ints[i], texts[i] = &large.ints, &large.texts
		}
	}
	return Members{op: op, ints: ints, texts: texts}
}

func (op *SetOp) ofPacked(sets []*Set) Members {
	few := make([]string, 0, packMaxElements/2)
	for i, s := range sets {
		if s == nil {
			continue
		}
		for member := range s.packed.items() {
			if op.contributes(sets, i, member) {
				few = append(few, member)
			}
		}
	}
	return Members{few: few}
}

// Slice returns the members as strings.
func (m Members) Slice() []string {
	if m.few != nil {
		return m.few
	}
	return slices.Collect(asText(m.op.ints.seq(m.ints...), m.op.texts.seq(m.texts...)))
}

// asText yields ints as strings, and then texts.
func asText(ints iter.Seq[int64], texts iter.Seq[string]) iter.Seq[string] {
	return func(yield func(string) bool) {
		var digits digitBlock
		for n := range ints {
			if !yield(digits.format(n)) {
				return
			}
		}
		texts(yield)
	}
}

// Count returns the number of members, stopping at limit unless that is 0.
func (m Members) Count(limit int) (n int) {
	if m.few != nil {
		return min(len(m.few), cmp.Or(limit, len(m.few)))
	}
	for range m.op.ints.seq(m.ints...) {
		if n++; n == limit {
			return n
		}
	}
	for range m.op.texts.seq(m.texts...) {
		if n++; n == limit {
			return n
		}
	}
	return n
}

// Collect returns a new set of the members.
func (m Members) Collect() *Set {
	s := New[Set]()
	if m.few != nil {
		var fits bool
		if s.packed, fits = s.packed.splice(0, 0, len(m.few), m.few...); !fits {
			s.large = new(largeSet)
			for _, member := range m.few {
				s.large.add(member)
			}
		}
		return s
	}
	s.large = &largeSet{ints: *m.op.ints.build(m.ints...), texts: *m.op.texts.build(m.texts...)}
	for member := range s.large.texts.All() {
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
