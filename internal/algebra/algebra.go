// Package algebra intersects, unites and subtracts sets of any layout.
package algebra

import (
	"cmp"
	"slices"

	"github.com/cinnabar/cinnabar/internal/table"
)

// An Operand is a set. It is used in batches of up to [table.BatchLen], so that their cache misses overlap.
type Operand[T comparable] interface {
	Len() int
	// Start returns the cursor at which a walk over a set that has members starts.
	Start() (cursor int)
	// Read puts the next few members in buffer. The walk is over when next is 0.
	Read(cursor int, buffer []T) (batch []T, next int)
	// Sift keeps, in place, those of batch that are inside the set, or else those outside.
	Sift(batch []T, inside bool) []T
}

// Keep is [Operand.Sift], given the position of each of batch, or a negative one.
func Keep[T any](batch []T, positions []int, inside bool) []T {
	kept := 0
	for i, member := range batch {
		if batch[kept] = member; positions[i] >= 0 == inside {
			kept++
		}
	}
	return batch[:kept]
}

// Table is a hash table as an [Operand].
type Table[T comparable] struct{ table.Keys[T] }

// Start implements [Operand].
func (t *Table[T]) Start() int { return t.Len() }

// Read implements [Operand]. It goes from the last batch to the first, so that adding a
// member, or removing one that it has given, moves none that is still to come.
func (t *Table[T]) Read(cursor int, buffer []T) (batch []T, next int) {
	end := min(cursor, t.Len())
	batch = buffer[:min(len(buffer), end)]
	t.Keys.Read(end-len(batch), batch)
	return batch, end - len(batch)
}

// Sift implements [Operand].
func (t *Table[T]) Sift(batch []T, inside bool) []T {
	var ids [table.BatchLen]int
	t.ContainsEach(batch, ids[:])
	return Keep(batch, ids[:], inside)
}

// Unite makes an empty t the union of sets, which it reorders.
func (t *Table[T]) Unite(sets []Operand[T]) {
	for i, s := range largestFirst(sets) {
		if largest, ok := s.(*Table[T]); ok && i == 0 {
			t.CopyFrom(&largest.Keys)
			continue
		}
		// The sieve's batched look-ups leave Add's slots in the cache.
		Sieve[T]{Source: s, Filters: []Operand[T]{t}}.Batches(func(batch []T) bool {
			for _, member := range batch {
				t.Add(member)
			}
			return true
		})
	}
}

func united[T comparable](sets []Operand[T]) Operand[T] {
	t := new(Table[T])
	t.Unite(sets)
	return t
}

// Inter returns the members that are in all of sets, as one sieve. Like the other
// operations, it takes over the slice.
func Inter[T comparable](sets []Operand[T]) Result[T] {
	if len(sets) == 0 {
		return Result[T]{}
	}
	slices.SortFunc(sets, func(a, b Operand[T]) int { return cmp.Compare(a.Len(), b.Len()) })
	return Result[T]{{Source: sets[0], Filters: sets[1:], inside: true}}
}

// Union returns the members of the largest set, what the next adds, and what all the others add.
func Union[T comparable](sets []Operand[T]) (r Result[T]) {
	if sets = largestFirst(sets); len(sets) > len(r) {
		sets = append(sets[:2], united(sets[2:]))
	}
	for i, s := range sets {
		r[i] = Sieve[T]{Source: s, Filters: sets[:i]}
	}
	return r
}

// Diff returns the members of the first set that are in none of the others, as one sieve.
func Diff[T comparable](sets []Operand[T]) Result[T] {
	if len(sets) == 0 || sets[0].Len() == 0 {
		return Result[T]{}
	}
	source, filters := sets[0], largestFirst(sets[1:]) // the largest is likely to reject the most
	// Each filter costs a pass over the source, so the small ones share a pass.
	small := slices.IndexFunc(filters, func(s Operand[T]) bool { return IsMuchSmaller(s, source) })
	if small >= 0 && small < len(filters)-1 {
		filters = append(filters[:small], united(filters[small:]))
	}
	return Result[T]{{Source: source, Filters: filters}}
}

// IsMuchSmaller reports whether a pass over s costs little beside one over another.
func IsMuchSmaller[T comparable](s, than Operand[T]) bool { return s.Len() < than.Len()/4 }

// largestFirst sorts sets, and drops the empty ones.
func largestFirst[T comparable](sets []Operand[T]) []Operand[T] {
	slices.SortFunc(sets, func(a, b Operand[T]) int { return cmp.Compare(b.Len(), a.Len()) })
	return slices.DeleteFunc(sets, func(s Operand[T]) bool { return s.Len() == 0 })
}
