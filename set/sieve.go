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

// batches yields the members that pass, a few at a time.
func (v sieve[T]) batches(yield func([]T) bool) { v.batchesBelow(size(v.source), yield) }

// batchesBelow is batches for the source's first end members. It goes from the
// last to the first, so that adding a member, or removing one that it has
// yielded, moves none that is still to come.
func (v sieve[T]) batchesBelow(end int, yield func([]T) bool) {
	buffer := make([]T, min(end, table.BatchLen))
	for end = min(end, size(v.source)); end > 0; end = min(end, v.source.Len()) {
		batch := buffer[:min(len(buffer), end)]
		end -= len(batch)
		for i := range batch {
			batch[i] = v.source.members.At(end + i).Key
		}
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
func (v sieve[T]) each(yield func(T) bool) bool { return v.eachBelow(size(v.source), yield) }

// eachBelow is each for the source's first end members.
func (v sieve[T]) eachBelow(end int, yield func(T) bool) bool {
	more := true
	v.batchesBelow(end, func(passed []T) bool {
		for i := 0; more && i < len(passed); i++ {
			more = yield(passed[i])
		}
		return more
	})
	return more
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
