package zset

import (
	"cmp"

	"github.com/cinnabar/cinnabar/internal/span"
)

// An Interval is the scores or members from Min to Max, both included unless it
// says otherwise. It is empty if Min is above Max, or if a bound in use is NaN.
//
// A bound that a literal leaves out is zero, not absent, so make one with
// [AtLeast], [AtMost], [Above], [Below], [Between] or [All].
type Interval[T cmp.Ordered] struct {
	Min, Max               T
	ExcludeMin, ExcludeMax bool // Redis's "("
	NoMin, NoMax           bool // ignore that bound: Redis's "-" and "+"
}

// AtLeast returns the interval from low up. For float scores write AtLeast(5.0),
// since AtLeast(5) is an interval of ints.
func AtLeast[T cmp.Ordered](low T) Interval[T] { return Interval[T]{Min: low, NoMax: true} }

// AtMost returns the interval up to high.
func AtMost[T cmp.Ordered](high T) Interval[T] { return Interval[T]{NoMin: true, Max: high} }

// Above is [AtLeast] without low itself.
func Above[T cmp.Ordered](low T) Interval[T] {
	return Interval[T]{Min: low, ExcludeMin: true, NoMax: true}
}

// Below is [AtMost] without high itself.
func Below[T cmp.Ordered](high T) Interval[T] {
	return Interval[T]{NoMin: true, Max: high, ExcludeMax: true}
}

// Between returns the interval from low to high, both included.
func Between[T cmp.Ordered](low, high T) Interval[T] { return Interval[T]{Min: low, Max: high} }

// All returns the interval with no bounds, as in All[float64]().
func All[T cmp.Ordered]() Interval[T] { return Interval[T]{NoMin: true, NoMax: true} }

func (in *Interval[T]) bounds() *span.Interval[T] { return (*span.Interval[T])(in) }

// RanksByScore returns the ranks of the members whose scores are in the
// interval: from is the first, and to is one past the last. They are equal if
// there are none.
//
// Cost: O(log n).
func (s *Set[M, S]) RanksByScore(in Interval[S]) (from, to int) {
	if s.large != nil {
		return s.large.RanksByScore(in.bounds())
	}
	return in.bounds().Bisect(len(s.small), func(rank int, bound S) int { return cmp.Compare(s.small[rank].Score, bound) })
}

// RanksByMember is [Set.RanksByScore] for an interval of members. As in Redis,
// it is meant for a set whose scores are all equal: unless the members are in
// order, which of them it selects is unspecified.
//
// Cost: O(log n) if the scores are equal, and O(log² n) otherwise.
func (s *Set[M, S]) RanksByMember(in Interval[M]) (from, to int) {
	if s.large != nil {
		return s.large.RanksByMember(in.bounds())
	}
	return in.bounds().Bisect(len(s.small), func(rank int, bound M) int { return cmp.Compare(s.small[rank].Member, bound) })
}

// CountByScore returns the number of members whose scores are in the interval.
//
// Cost: O(log n). Redis: ZCOUNT.
func (s *Set[M, S]) CountByScore(in Interval[S]) int {
	from, to := s.RanksByScore(in)
	return to - from
}

// CountByMember returns the number of members that [Set.RanksByMember] selects.
//
// Cost: O(log n). Redis: ZLEXCOUNT.
func (s *Set[M, S]) CountByMember(in Interval[M]) int {
	from, to := s.RanksByMember(in)
	return to - from
}
