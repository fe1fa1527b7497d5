package value

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/set"
)

// SetOp is an operation of the set package, for both kinds of member.
type SetOp struct {
	ints  func(...*set.Set[int64]) iter.Seq[int64]
	texts func(...*set.Set[string]) iter.Seq[string]
	// contributes reports whether a member of sets[i] goes into the result. It
	// is quicker to ask that of a few packed sets than to unpack them.
	contributes func(sets []*Set, i int, member string) bool
}

// The operations on sets.
var (
	Inter = SetOp{set.InterSeq[int64], set.InterSeq[string], func(sets []*Set, i int, member string) bool {
		return i == 0 && holders(sets[1:], member) == len(sets)-1
	}}
	Union = SetOp{set.UnionSeq[int64], set.UnionSeq[string], func(sets []*Set, i int, member string) bool {
		return holders(sets[:i], member) == 0
	}}
	Diff = SetOp{set.DiffSeq[int64], set.DiffSeq[string], func(sets []*Set, i int, member string) bool {
		return i == 0 && holders(sets[1:], member) == 0
	}}
)

func holders(sets []*Set, member string) (n int) {
	for _, s := range sets {
		if s != nil && s.Contains(member) {
			n++
		}
	}
	return n
}

// Members is the result of a [SetOp]: a few strings, or else two lazy sequences.
type Members struct {
	few   []string
	ints  iter.Seq[int64]
	texts iter.Seq[string]
}

// Of applies op to sets, of which nil ones are empty.
func (op SetOp) Of(sets []*Set) Members {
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
	return Members{ints: op.ints(ints...), texts: op.texts(texts...)}
}

func (op SetOp) ofPacked(sets []*Set) Members {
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
	return slices.Collect(m.all)
}

// all yields the lazy members as strings.
func (m Members) all(yield func(string) bool) {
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
	if m.few != nil {
		return min(len(m.few), cmp.Or(limit, len(m.few)))
	}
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
	s.large = &largeSet{ints: *set.Collect(m.ints), texts: *set.Collect(m.texts)}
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
