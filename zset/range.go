package zset

import (
	"iter"

	"github.com/cinnabar/cinnabar/internal/span"
)

// Each iterator is one call in a closure, so that it inlines into its loop and
// allocates nothing.

// All yields every member and its score, lowest score first.
//
// Cost: O(n). Redis: ZRANGE 0 -1.
func (s *Set[M, S]) All() iter.Seq2[M, S] {
	return func(yield func(M, S) bool) { s.walkRange(0, -1, forward, yield) }
}

// Backward is [Set.All] in reverse.
//
// Cost: O(n). Redis: ZRANGE 0 -1 REV.
func (s *Set[M, S]) Backward() iter.Seq2[M, S] {
	return func(yield func(M, S) bool) { s.walkRange(0, -1, backward, yield) }
}

// Range yields the members with ranks start to stop, lowest score first. Both
// ends are included, and count from the end of the set when negative.
//
// Cost: O(log n + k). Redis: ZRANGE.
func (s *Set[M, S]) Range(start, stop int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) { s.walkRange(start, stop, forward, yield) }
}

// RevRange is [Set.Range] over the reversed set, where rank 0 has the highest score.
//
// Cost: O(log n + k). Redis: ZRANGE REV.
func (s *Set[M, S]) RevRange(start, stop int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) { s.walkRange(start, stop, backward, yield) }
}

// Around yields member and up to n members either side of it, lowest score
// first, or nothing if it is not in s.
//
// Cost: O(log n + k). Redis: ZRANK and ZRANGE.
func (s *Set[M, S]) Around(member M, n int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) { s.walkAround(member, n, forward, yield) }
}

// RevAround is [Set.Around] with the highest score first.
//
// Cost: O(log n + k). Redis: ZREVRANK and ZRANGE REV.
func (s *Set[M, S]) RevAround(member M, n int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) { s.walkAround(member, n, backward, yield) }
}

// RangeByScore yields the members whose scores are in the interval, lowest
// first, after skipping offset of them. A negative offset yields nothing.
//
// Cost: O(log n + k), whatever the offset. Redis: ZRANGE BYSCORE.
func (s *Set[M, S]) RangeByScore(in Interval[S], offset int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) { s.walkScores(in.bounds(), offset, forward, yield) }
}

// RevRangeByScore is [Set.RangeByScore] from the interval's Max down to its Min.
//
// Cost: O(log n + k), whatever the offset. Redis: ZRANGE BYSCORE REV.
func (s *Set[M, S]) RevRangeByScore(in Interval[S], offset int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) { s.walkScores(in.bounds(), offset, backward, yield) }
}

// RangeByMember yields the members that [Set.RanksByMember] selects, in order,
// after skipping offset of them. A negative offset yields nothing.
//
// Cost: O(log n + k), whatever the offset. Redis: ZRANGE BYLEX.
func (s *Set[M, S]) RangeByMember(in Interval[M], offset int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) { s.walkMembers(in.bounds(), offset, forward, yield) }
}

// RevRangeByMember is [Set.RangeByMember] from the interval's Max down to its Min.
//
// Cost: O(log n + k), whatever the offset. Redis: ZRANGE BYLEX REV.
func (s *Set[M, S]) RevRangeByMember(in Interval[M], offset int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) { s.walkMembers(in.bounds(), offset, backward, yield) }
}

func (s *Set[M, S]) walkRange(start, stop int, step direction, yield func(M, S) bool) {
	n := s.Len()
	from, to := span.Clamp(start, stop, n)
	if step == backward {
		from, to = n-to, n-from
	}
	s.walkRanks(from, to, &walk[M, S]{step: step}, yield)
}

func (s *Set[M, S]) walkAround(member M, n int, step direction, yield func(M, S) bool) {
	if rank, ok := s.Rank(member); ok && n >= 0 {
		from, to := span.Around(rank, n, s.Len())
		s.walkRanks(from, to, &walk[M, S]{step: step}, yield)
	}
}

func (s *Set[M, S]) walkScores(in *span.Interval[S], offset int, step direction, yield func(M, S) bool) {
	w := &walk[M, S]{step: step, scores: in}
	switch {
	case offset != 0 || s.large == nil || in.HasNaN():
		from, to := s.RanksByScore(Interval[S](*in))
		from, to = step.skip(from, to, offset)
		s.walkRanks(from, to, w, yield)
	case step == forward: // the walk finds the far end, which saves a search
		s.walkPages(s.large.StartOf(in), s.Len(), w, yield)
	default:
		s.walkPages(s.large.EndOf(in), s.Len(), w, yield)
	}
}

func (s *Set[M, S]) walkMembers(in *span.Interval[M], offset int, step direction, yield func(M, S) bool) {
	from, to := s.RanksByMember(Interval[M](*in))
	from, to = step.skip(from, to, offset)
	s.walkRanks(from, to, &walk[M, S]{step: step, members: in}, yield)
}
