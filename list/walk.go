package list

import (
	"iter"
	"slices"

	"github.com/cinnabar/cinnabar/internal/span"
)

// All yields every element, front to back. Like [List.Range], it goes by index
// if the list changes meanwhile.
//
// Cost: O(1) for each element. Redis: LRANGE 0 -1.
func (l *List[T]) All() iter.Seq[T] { return l.Range(0, -1) }

// Range yields the elements start..stop, front to back. The indexes are fixed
// when the walk starts: if the list changes meanwhile, the walk yields what is
// then at each, and ends at the first that is gone.
//
// Cost: O(1) for each element. Redis: LRANGE.
func (l *List[T]) Range(start, stop int) iter.Seq[T] {
	return func(yield func(T) bool) {
		for i, to := span.Clamp(start, stop, l.n); i < to && i < l.n; i++ {
			if !yield(*l.slot(i)) {
				return
			}
		}
	}
}

// Backward yields every element, back to front. Like [List.Range], it goes by
// index if the list changes meanwhile.
//
// Cost: O(1) for each element.
func (l *List[T]) Backward() iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := l.n - 1; i >= 0 && i < l.n; i-- {
			if !yield(*l.slot(i)) {
				return
			}
		}
	}
}

// AppendRange appends the elements start..stop to dst and returns the result.
// It allocates at most once, and is faster than collecting [List.Range].
//
// Cost: O(k) for k elements appended. Redis: LRANGE.
func (l *List[T]) AppendRange(dst []T, start, stop int) []T {
	from, to := span.Clamp(start, stop, l.n)
	dst = slices.Grow(dst, to-from)
	for from < to {
		run := l.firstRun(from, to)
		dst = append(dst, run...)
		from += len(run)
	}
	return dst
}
