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

func (v Sieve[T]) start() (cursor int) {
	if v.sourceLen() == 0 {
		return 0
	}
	return v.Source.Start()
}

// next puts the next few members that pass, perhaps none, in buffer.
func (v *Sieve[T]) next(cursor int, buffer []T) (batch []T, next int) {
	batch, next = v.Source.Read(cursor, buffer[:min(len(buffer), table.BatchLen)])
	for i := 0; i < len(v.Filters) && len(batch) > 0; i++ {
		batch = v.Filters[i].Sift(batch, v.inside)
	}
	return batch, next
}

// Batches yields the members that pass, a few at a time.
func (v Sieve[T]) Batches(yield func([]T) bool) { v.batchesFrom(v.start(), yield) }

// batchesFrom is Batches from a cursor, and reports whether it got to the end.
func (v Sieve[T]) batchesFrom(cursor int, yield func([]T) bool) bool {
	buffer := make([]T, min(v.sourceLen()+1, table.BatchLen))
	for cursor != 0 {
		var batch []T
		if batch, cursor = v.next(cursor, buffer); len(batch) > 0 && !yield(batch) {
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
	starts := [...]int{r[0].start(), r[1].start(), r[2].start()}
	for i := len(r) - 1; i >= 0; i-- {
		if starts[i] != 0 && !r[i].batchesFrom(starts[i], yield) {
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

// Gather returns the members, or nil if there is none.
func (r Result[T]) Gather() []T {
	members := make([]T, 0, r[0].sourceLen()+r[1].sourceLen()+r[2].sourceLen())
	for i := range r {
		for cursor := r[i].start(); cursor != 0; {
			var batch []T
			batch, cursor = r[i].next(cursor, members[len(members):cap(members)])
			members = members[:len(members)+len(batch)]
		}
	}
	if len(members) == 0 || len(members) < cap(members)/4-table.BatchLen {
		return append([]T(nil), members...)
	}
	clear(members[len(members):min(len(members)+table.BatchLen, cap(members))])
	return members
}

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
