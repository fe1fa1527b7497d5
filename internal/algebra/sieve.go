package algebra

import "github.com/cinnabar/cinnabar/internal/table"

// A Sieve stands for the members of Source that are inside every filter, or
// else outside every filter. Every operation on several sets is made of sieves.
// The zero value is empty.
type Sieve[T comparable] struct {
	Source  Operand[T]
	Filters []Operand[T]
	inside  bool
}

func (v Sieve[T]) sourceLen() int {
	if v.Source == nil {
		return 0
	}
	return v.Source.Len()
}

// Batches yields the members that pass, a few at a time.
func (v Sieve[T]) Batches(yield func([]T) bool) { v.batchesBelow(v.sourceLen(), yield) }

// batchesBelow is Batches for the source's first end members, and reports whether
// it got through them. It goes from the last batch to the first, so that adding a
// member, or removing one that it has yielded, moves none that is still to come.
func (v Sieve[T]) batchesBelow(end int, yield func([]T) bool) bool {
	buffer := make([]T, min(end, table.BatchLen))
	for end = min(end, v.sourceLen()); end > 0; end = min(end, v.Source.Len()) {
		batch := buffer[:min(len(buffer), end)]
		end -= len(batch)
		v.Source.Read(end, batch)
		for i := 0; i < len(v.Filters) && len(batch) > 0; i++ {
			batch = v.Filters[i].Sift(batch, v.inside)
		}
		if len(batch) > 0 && !yield(batch) {
			return false
		}
	}
	return true
}

// Result is disjoint sieves, of which any may be empty.
type Result[T comparable] [3]Sieve[T]

// Batches yields the members, a few at a time. A set is walked after those that
// it filters, and only as far as its first size, so that neither removing a
// member nor adding it brings it back.
func (r Result[T]) Batches(yield func([]T) bool) {
	ends := [...]int{r[0].sourceLen(), r[1].sourceLen(), r[2].sourceLen()}
	for i := len(r) - 1; i >= 0; i-- {
		if ends[i] > 0 && !r[i].batchesBelow(ends[i], yield) {
			return
		}
	}
}

// All yields the members.
func (r Result[T]) All(yield func(T) bool) {
	r.Batches(func(batch []T) bool {
		for _, member := range batch {
			if !yield(member) {
				return false
			}
		}
		return true
	})
}

// MaxLen returns a bound on the number of members.
func (r Result[T]) MaxLen() int { return r[0].sourceLen() + r[1].sourceLen() + r[2].sourceLen() }

// Count returns the number of members, or limit if there are more.
func (r Result[T]) Count(limit int) (n int) {
	for _, v := range r {
		if len(v.Filters) == 0 {
			n += v.sourceLen()
			continue
		}
		v.Batches(func(batch []T) bool {
			n += len(batch)
			return n < limit
		})
	}
	return min(n, limit)
}
