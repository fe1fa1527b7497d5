package set

// batchLen is how many look-ups are made together, so that their cache misses
// overlap.
const batchLen = 32

// A sieve stands for the members of source that are inside every filter, or
// else outside every filter. Every operation on several sets is made of sieves.
// The zero value is empty.
type sieve[T comparable] struct {
	source  *Set[T]
	filters []*Set[T]
	inside  bool
}

// next returns the members that pass among the batch of ids just below end,
// and the end of the following batch, which is 0 after the last. Like All, it
// goes downwards, so that adding members cannot prolong a walk.
func (v sieve[T]) next(batch *[batchLen]T, end int) (passed []T, nextEnd int) {
	end = min(end, v.source.Len())
	start := max(end-batchLen, 0)
	passed = batch[:end-start]
	for i := range passed {
		passed[i] = v.source.members.At(start + i).Key
	}
	var ids [batchLen]int
	for _, filter := range v.filters {
		filter.members.FindEach(passed, ids[:])
		kept := 0
		for i, member := range passed {
			passed[kept] = member
			if ids[i] >= 0 == v.inside {
				kept++
			}
		}
		if passed = passed[:kept]; kept == 0 {
			break
		}
	}
	return passed, start
}

// batches yields the members that pass, a few at a time.
func (v sieve[T]) batches(yield func([]T) bool) {
	var batch [batchLen]T
	var passed []T
	for end := size(v.source); end > 0; {
		if passed, end = v.next(&batch, end); !yield(passed) {
			return
		}
	}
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
