package set

import (
	"cmp"
	"iter"
	"slices"
)

// Inter returns a new set of the members that are in every one of sets. With
// no operands it is empty.
//
// Cost: O(n·k) for k sets, the smallest of n members. Redis: SINTER.
func Inter[T comparable](sets ...*Set[T]) *Set[T] { return intersection(sets).collect() }

// InterCount returns the size of [Inter] without building it.
//
// Cost: as for Inter. Redis: SINTERCARD.
func InterCount[T comparable](sets ...*Set[T]) int { return intersection(sets).count() }

// InterSeq yields each member of [Inter] once, without building it. The loop body
// may add the member that it is given to any operand, or remove it. After other
// changes, members may be missed, repeated or out of date.
//
// Cost: as for Inter, or less if the loop ends early. Redis: SINTERCARD with LIMIT.
func InterSeq[T comparable](sets ...*Set[T]) iter.Seq[T] {
	return func(yield func(T) bool) { intersection(sets).each(yield) }
}

func intersection[T comparable](sets []*Set[T]) sieve[T] {
	operands := bySize(sets)
	if len(operands) == 0 || len(operands) < len(sets) {
		return sieve[T]{}
	}
	return sieve[T]{source: operands[0], filters: operands[1:], inside: true}
}

// Union returns a new set of the members that are in any of sets.
//
// Cost: O(n) for n members in all. Redis: SUNION.
func Union[T comparable](sets ...*Set[T]) *Set[T] {
	largest, rest := splitLargest(sets)
	union := largest.Clone()
	for _, s := range rest {
		// The sieve's batched look-ups leave Add's slots in the cache.
		sieve[T]{source: s, filters: []*Set[T]{union}}.each(func(v T) bool {
			union.Add(v)
			return true
		})
	}
	return union
}

// UnionCount returns the size of [Union]. It copies nothing from the largest
// two sets.
//
// Cost: O(n) for n members outside the largest set.
func UnionCount[T comparable](sets ...*Set[T]) int {
	n := 0
	for _, part := range unionParts(sets) {
		n += part.count()
	}
	return n
}

// UnionSeq yields each member of [Union] once. It copies nothing from the
// largest two sets. The loop body may add the member that it is given to any
// operand, or remove it from any. After other changes, members may be missed,
// repeated or out of date.
//
// Cost: as for Union.
func UnionSeq[T comparable](sets ...*Set[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		// A set is walked after those that it filters, and only as far as its first
		// size, so that neither removing a member nor adding it brings it back.
		parts := unionParts(sets)
		ends := [...]int{size(parts[0].source), size(parts[1].source), size(parts[2].source)}
		for i, part := range slices.Backward(parts[:]) {
			if !part.eachBelow(ends[i], yield) {
				return
			}
		}
	}
}

// unionParts divides a union into disjoint parts: the largest set, what the
// next adds, and what all the others add.
func unionParts[T comparable](sets []*Set[T]) [3]sieve[T] {
	var parts [3]sieve[T]
	operands := bySize(sets)
	slices.Reverse(operands)
	if len(operands) > len(parts) {
		operands = append(operands[:2], Union(operands[2:]...))
	}
	for i, s := range operands {
		parts[i] = sieve[T]{source: s, filters: operands[:i]}
	}
	return parts
}

// Diff returns a new set of the members of the first set that are in none of
// the others. With no operands it is empty.
//
// Cost: O(n) for n members in all. Redis: SDIFF.
func Diff[T comparable](sets ...*Set[T]) *Set[T] {
	d := difference(sets)
	if len(d.filters) != 1 || !isMuchSmaller(d.filters[0], d.source) {
		return d.collect()
	}
	// Most members stay, and copying them is far cheaper than hashing them.
	diff := d.source.Clone()
	for v := range d.filters[0].All() {
		diff.Remove(v)
	}
	return diff
}

// DiffCount returns the size of [Diff] without building it.
//
// Cost: as for Diff.
func DiffCount[T comparable](sets ...*Set[T]) int {
	d := difference(sets)
	if len(d.filters) == 1 {
		return d.source.Len() - InterCount(d.source, d.filters[0])
	}
	return d.count()
}

// DiffSeq yields each member of [Diff] once, without building it. The loop body
// may add the member that it is given to any operand, or remove it. After other
// changes, members may be missed, repeated or out of date.
//
// Cost: as for Diff, or less if the loop ends early.
func DiffSeq[T comparable](sets ...*Set[T]) iter.Seq[T] {
	return func(yield func(T) bool) { difference(sets).each(yield) }
}

func difference[T comparable](sets []*Set[T]) sieve[T] {
	if len(sets) == 0 || size(sets[0]) == 0 {
		return sieve[T]{}
	}
	source, filters := sets[0], bySize(sets[1:])
	slices.Reverse(filters) // the largest is likely to reject the most
	// Each filter costs a pass over the source, so the small ones share a pass.
	small := slices.IndexFunc(filters, func(s *Set[T]) bool { return isMuchSmaller(s, source) })
	if small >= 0 && small < len(filters)-1 {
		filters = append(filters[:small], Union(filters[small:]...))
	}
	return sieve[T]{source: source, filters: filters}
}

// IsSubset reports whether every member of s is in other.
//
// Cost: O(n) for n members of s.
func (s *Set[T]) IsSubset(other *Set[T]) bool {
	if size(s) > size(other) {
		return false
	}
	outside := sieve[T]{source: s, filters: []*Set[T]{other}}
	return outside.each(func(T) bool { return false })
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

func isMuchSmaller[T comparable](s, than *Set[T]) bool { return s.Len() < than.Len()/4 }

// bySize returns the sets that have members, smallest first, in a new slice.
func bySize[T comparable](sets []*Set[T]) []*Set[T] {
	sorted := slices.DeleteFunc(slices.Clone(sets), func(s *Set[T]) bool { return size(s) == 0 })
	slices.SortFunc(sorted, func(a, b *Set[T]) int { return cmp.Compare(a.Len(), b.Len()) })
	return sorted
}

func splitLargest[T comparable](sets []*Set[T]) (largest *Set[T], rest []*Set[T]) {
	sorted := bySize(sets)
	if len(sorted) == 0 {
		return new(Set[T]), nil
	}
	return sorted[len(sorted)-1], sorted[:len(sorted)-1]
}
