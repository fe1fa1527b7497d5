package set

import (
	"iter"
	"math"

	"github.com/cinnabar/cinnabar/internal/algebra"
)

// Inter returns a new set of the members that are in every one of sets. With
// no operands it is empty.
//
// Cost: O(n·k) for k sets, the smallest of n members. Redis: SINTER.
func Inter[T comparable](sets ...*Set[T]) *Set[T] { return collect(algebra.Inter(operands(sets))[0]) }

// InterCount returns the size of [Inter] without building it.
//
// Cost: as for Inter. Redis: SINTERCARD.
func InterCount[T comparable](sets ...*Set[T]) int {
	return algebra.Inter(operands(sets)).Count(math.MaxInt)
}

// InterSeq yields each member of [Inter] once, without building it. The loop body
// may add the member that it is given to any operand, or remove it. After other
// changes, members may be missed, repeated or out of date.
//
// Cost: as for Inter, or less if the loop ends early. Redis: SINTERCARD with LIMIT.
func InterSeq[T comparable](sets ...*Set[T]) iter.Seq[T] {
	return func(yield func(T) bool) { algebra.Inter(operands(sets)).All(yield) }
}

// Union returns a new set of the members that are in any of sets.
//
// Cost: O(n) for n members in all. Redis: SUNION.
func Union[T comparable](sets ...*Set[T]) *Set[T] {
	union := new(Set[T])
	union.members.Unite(operands(sets))
	return union
}

// UnionCount returns the size of [Union]. It copies nothing from the largest
// two sets.
//
// Cost: O(n) for n members outside the largest set.
func UnionCount[T comparable](sets ...*Set[T]) int {
	return algebra.Union(operands(sets)).Count(math.MaxInt)
}

// UnionSeq yields each member of [Union] once. It copies nothing from the
// largest two sets. The loop body may add the member that it is given to any
// operand, or remove it from any. After other changes, members may be missed,
// repeated or out of date.
//
// Cost: as for Union.
func UnionSeq[T comparable](sets ...*Set[T]) iter.Seq[T] {
	return func(yield func(T) bool) { algebra.Union(operands(sets)).All(yield) }
}

// Diff returns a new set of the members of the first set that are in none of
// the others. With no operands it is empty.
//
// Cost: O(n) for n members in all. Redis: SDIFF.
func Diff[T comparable](sets ...*Set[T]) *Set[T] {
	d := algebra.Diff(operands(sets))[0]
	if len(d.Filters) != 1 || !algebra.IsMuchSmaller(d.Filters[0], d.Source) {
		return collect(d)
	}
	// Most members stay, and copying them is far cheaper than hashing them.
	diff := sets[0].Clone()
	for v := range (algebra.Result[T]{{Source: d.Filters[0]}}).All {
		diff.Remove(v)
	}
	return diff
}

// DiffCount returns the size of [Diff] without building it.
//
// Cost: as for Diff.
func DiffCount[T comparable](sets ...*Set[T]) int {
	diff := algebra.Diff(operands(sets))
	if d := diff[0]; len(d.Filters) == 1 {
		return d.Source.Len() - algebra.Inter([]algebra.Operand[T]{d.Source, d.Filters[0]}).Count(math.MaxInt)
	}
	return diff.Count(math.MaxInt)
}

// DiffSeq yields each member of [Diff] once, without building it. The loop body
// may add the member that it is given to any operand, or remove it. After other
// changes, members may be missed, repeated or out of date.
//
// Cost: as for Diff, or less if the loop ends early.
func DiffSeq[T comparable](sets ...*Set[T]) iter.Seq[T] {
	return func(yield func(T) bool) { algebra.Diff(operands(sets)).All(yield) }
}

// IsSubset reports whether every member of s is in other.
//
// Cost: O(n) for n members of s.
func (s *Set[T]) IsSubset(other *Set[T]) bool {
	return size(s) <= size(other) && algebra.Diff(operands([]*Set[T]{s, other})).Count(1) == 0
}

// Equal reports whether s and other have the same members.
//
// Cost: O(n) for n members.
func (s *Set[T]) Equal(other *Set[T]) bool { return size(s) == size(other) && s.IsSubset(other) }

// size is Len for an operand, which may be nil.
func size[T comparable](s *Set[T]) int {
	if s == nil {
		return 0
	}
	return s.Len()
}

func operands[T comparable](sets []*Set[T]) []algebra.Operand[T] {
	operands := make([]algebra.Operand[T], len(sets))
	for i, s := range sets {
		if s == nil {
			s = new(Set[T])
		}
		operands[i] = &s.members
	}
	return operands
}

func collect[T comparable](v algebra.Sieve[T]) *Set[T] {
	result := new(Set[T])
	if len(v.Filters) > 0 {
		result.members.Fill(v.Batches)
	} else if v.Source != nil {
		result.members.Unite([]algebra.Operand[T]{v.Source})
	}
	return result
}
