package set

import "github.com/cinnabar/cinnabar/internal/table"

// A sieve stands for the members of source that are inside every filter, or
// else outside every filter. Every operation on several sets is made of sieves.
// The zero value is empty.
type sieve[T comparable] struct {
	source  *Set[T]
	filters []*Set[T]
	inside  bool
}

// batches yields the members that pass, a few at a time. It stops at the
// source's first size, so that adding members cannot prolong a walk.
func (v sieve[T]) batches(yield func([]T) bool) {
	end := size(v.source)
	buffer := make([]T, min(end, table.BatchLen))
	for start := 0; start < end; end = min(end, v.source.Len()) {
		batch := buffer[:min(len(buffer), end-start)]
		for i := range batch {
			batch[i] = v.source.members.At(start + i).Key
		}
		start += len(batch)
		if !yield(v.sift(batch)) {
			return
		}
	}
}

// sift keeps, in place, those of a batch that pass every filter.
func (v sieve[T]) sift(batch []T) []T {
	var ids [table.BatchLen]int
	for _, filter := range v.filters {
		filter.members.FindEach(batch, ids[:])
		kept := 0
		for i, member := range batch {
			batch[kept] = member
			if found := ids[i] >= 0; found == v.inside {
				kept++
			}
		}
		if batch = batch[:kept]; kept == 0 {
			break
		}
	}
	return batch
}

// each yields the members that pass, and reports whether it got to the end.
func (v sieve[T]) each(yield func(T) bool) bool {
	for passed := range v.batches {
		for _, member := range passed {
			if !yield(member) {
				return false
			}
		}
	}
	return true
}

func (v sieve[T]) count() (n int) {
	if len(v.filters) == 0 {
		return size(v.source)
	}
	for passed := range v.batches {
		n += len(passed)
	}
	return n
}

func (v sieve[T]) collect() *Set[T] {
	if v.source != nil && len(v.filters) == 0 {
		return v.source.Clone()
	}
	result := new(Set[T])
	result.members.Fill(v.batches)
	return result
}
