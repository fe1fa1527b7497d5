package zset

import "github.com/cinnabar/cinnabar/internal/span"

// Remove removes member and reports whether it was in s.
//
// Cost: O(log n). Redis: ZREM.
func (s *Set[M, S]) Remove(member M) bool {
	slot := s.find(member)
	switch {
	case slot < 0:
		return false
	case s.large == nil:
		s.small = s.small.without(slot, slot+1)
	default:
		s.large.Remove(slot)
	}
	s.removed()
	return true
}

// PopMin removes and returns the first member. It reports false if s is empty.
//
// Cost: O(log n). Redis: ZPOPMIN.
func (s *Set[M, S]) PopMin() (member M, score S, ok bool) { return s.pop(0) }

// PopMax removes and returns the last member. It reports false if s is empty.
//
// Cost: O(log n). Redis: ZPOPMAX.
func (s *Set[M, S]) PopMax() (member M, score S, ok bool) { return s.pop(s.Len() - 1) }

func (s *Set[M, S]) pop(rank int) (member M, score S, ok bool) {
	switch {
	case s.Len() == 0:
		return member, 0, false
	case s.large == nil:
		member, score = s.small[rank].Member, s.small[rank].Score
		s.small = s.small.without(rank, rank+1)
	default:
		s.large.ExpectPops(rank)
		id, key := s.large.At(rank)
		member, score = s.large.Member(id), key
		s.large.RemoveRanks(rank, rank+1)
	}
	s.removed()
	return member, score, true
}

// RemoveRange removes the members of [Set.Range] and returns their number.
//
// Cost: O(log n + k). Redis: ZREMRANGEBYRANK.
func (s *Set[M, S]) RemoveRange(start, stop int) int {
	return s.removeRanks(span.Clamp(start, stop, s.Len()))
}

// RemoveRangeByScore removes the members whose scores are in the interval, and
// returns their number.
//
// Cost: O(log n + k). Redis: ZREMRANGEBYSCORE.
func (s *Set[M, S]) RemoveRangeByScore(in Interval[S]) int {
	return s.removeRanks(s.RanksByScore(in))
}

// RemoveRangeByMember removes the members that [Set.RanksByMember] selects, and
// returns their number.
//
// Cost: O(log n + k). Redis: ZREMRANGEBYLEX.
func (s *Set[M, S]) RemoveRangeByMember(in Interval[M]) int {
	return s.removeRanks(s.RanksByMember(in))
}

func (s *Set[M, S]) removeRanks(from, to int) int {
	n := to - from
	switch kept := s.Len() - n; {
	case n == 0:
		return 0
	case s.large == nil:
		s.small = s.small.without(from, to)
	case kept <= n:
		s.large = s.large.Without(from, to)
	default:
		s.large.RemoveRanks(from, to)
	}
	s.removed()
	return n
}

// removed follows every removal.
func (s *Set[M, S]) removed() {
	s.writes++
	if s.large == nil || s.Len() > smallAgain {
		return
	}
	pairs := make(small[M, S], s.Len())
	for rank := range pairs {
		pairs[rank] = s.pairAt(rank)
	}
	s.replace(pairs.detached(), nil)
}
