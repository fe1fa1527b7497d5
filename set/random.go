package set

import (
	"iter"
	"math/rand/v2"

	"github.com/cinnabar/cinnabar/internal/sample"
)

// Random returns a member, each with the same chance. It reports false if the
// set is empty.
//
// Cost: O(1). Redis: SRANDMEMBER.
func (s *Set[T]) Random() (v T, ok bool) {
	if s.Len() == 0 {
		return v, false
	}
	return s.At(rand.IntN(s.Len()))
}

// Pop removes and returns a member, each with the same chance. It reports
// false if the set is empty.
//
// Cost: O(1). Redis: SPOP.
func (s *Set[T]) Pop() (v T, ok bool) {
	if s.Len() == 0 {
		return v, false
	}
	id := rand.IntN(s.Len())
	v = s.members.At(id).Key
	s.members.RemoveAt(id)
	return v, true
}

// Sample yields n different members in random order, or all of them if there
// are fewer. If the loop body removes members, the sample may repeat one or end
// early; use [Set.Pop] to draw and remove.
//
// Cost: O(n). Redis: SRANDMEMBER with a positive count.
func (s *Set[T]) Sample(n int) iter.Seq[T] {
	return func(yield func(T) bool) { s.yieldAt(sample.Distinct(s.Len(), n), yield) }
}

// SampleWithRepeats yields n members, each drawn by itself, or none if the set
// is empty. If the loop body removes members, the sample may end early.
//
// Cost: O(1) for each member yielded. Redis: SRANDMEMBER with a negative count.
func (s *Set[T]) SampleWithRepeats(n int) iter.Seq[T] {
	return func(yield func(T) bool) { s.yieldAt(sample.WithRepeats(s.Len(), n), yield) }
}

func (s *Set[T]) yieldAt(positions iter.Seq[int], yield func(T) bool) {
	for i := range positions {
		if v, ok := s.At(i); !ok || !yield(v) {
			return
		}
	}
}
