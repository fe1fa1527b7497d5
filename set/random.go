package set

import (
	"iter"
	"math/rand/v2"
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
	v = s.members.At(id)
	s.members.RemoveAt(id)
	return v, true
}

// Sample yields n different members in random order, or all of them if there
// are fewer. The loop body may remove the member that it is given. If it
// removes others, the sample may repeat one or fall short.
//
// Cost: O(n). Redis: SRANDMEMBER with a positive count.
func (s *Set[T]) Sample(n int) iter.Seq[T] {
	return func(yield func(T) bool) {
		s.members.Sample(n, func(id int) bool { return yield(s.members.At(id)) })
	}
}

// SampleWithRepeats yields n members, each drawn by itself, or none if the set
// is empty. It stops early only if the loop body empties the set.
//
// Cost: O(1) for each member yielded. Redis: SRANDMEMBER with a negative count.
func (s *Set[T]) SampleWithRepeats(n int) iter.Seq[T] {
	return func(yield func(T) bool) {
		for range n {
			if v, ok := s.Random(); !ok || !yield(v) {
				return
			}
		}
	}
}
