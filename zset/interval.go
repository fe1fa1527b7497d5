package zset

import (
	"cmp"
	"sort"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/ordered"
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

func (in *Interval[T]) meetsMin(v T) bool {
	return v > in.Min || in.NoMin || v == in.Min && !in.ExcludeMin
}

func (in *Interval[T]) meetsMax(v T) bool {
	return v < in.Max || in.NoMax || v == in.Max && !in.ExcludeMax
}

func (in *Interval[T]) contains(v T) bool { return in.meetsMin(v) && in.meetsMax(v) }

func (in *Interval[T]) hasNaN() bool {
	return !in.NoMin && number.IsNaN(in.Min) || !in.NoMax && number.IsNaN(in.Max)
}

// bisect returns the half-open range of n sorted values that are in the interval.
func (in *Interval[T]) bisect(n int, value func(i int) T) (from, to int) {
	from = sort.Search(n, func(i int) bool { return in.meetsMin(value(i)) })
	return from, from + sort.Search(n-from, func(i int) bool { return !in.meetsMax(value(from + i)) })
}

// RanksByScore returns the ranks of the members whose scores are in the
// interval: from is the first, and to is one past the last. They are equal if
// there are none.
//
// Cost: O(log n).
func (s *Set[M, S]) RanksByScore(in Interval[S]) (from, to int) {
	switch {
	case in.hasNaN():
		return 0, 0
	case s.large == nil:
		return in.bisect(len(s.small), func(rank int) S { return s.small[rank].score })
	}
	from = s.large.order.Rank(s.large.startOf(&in))
	return from, max(from, s.large.order.Rank(s.large.endOf(&in)))
}

// RanksByMember is [Set.RanksByScore] for an interval of members. As in Redis,
// it is meant for a set whose scores are all equal: unless the members are in
// order, which of them it selects is unspecified.
//
// Cost: O(log n) if the scores are equal, and O(log² n) otherwise.
func (s *Set[M, S]) RanksByMember(in Interval[M]) (from, to int) {
	score, ok := s.commonScore()
	if !ok {
		return in.bisect(s.Len(), func(rank int) M { return s.pairAt(rank).member })
	}
	to = s.Len()
	if !in.NoMin {
		from = s.countBefore(pair[M, S]{in.Min, score}, in.ExcludeMin)
	}
	if !in.NoMax {
		to = s.countBefore(pair[M, S]{in.Max, score}, !in.ExcludeMax)
	}
	return from, max(from, to)
}

// commonScore returns the score of a large set that has only one.
func (s *Set[M, S]) commonScore() (score S, ok bool) {
	if s.large == nil {
		return 0, false
	}
	score, _ = s.large.order.Start().Item()
	top, _ := s.large.order.End().Before()
	return score, score == top[len(top)-1]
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

// startOf returns the position before the first score that meets the minimum.
func (l *large[M, S]) startOf(in *Interval[S]) ordered.Pos[S, uint32] {
	switch {
	case in.NoMin:
		return l.order.Start()
	case in.ExcludeMin:
		return l.order.SeekPast(in.Min)
	}
	return l.order.Seek(in.Min)
}

// endOf returns the position after the last score that meets the maximum.
func (l *large[M, S]) endOf(in *Interval[S]) ordered.Pos[S, uint32] {
	switch {
	case in.NoMax:
		return l.order.End()
	case in.ExcludeMax:
		return l.order.Seek(in.Max)
	}
	return l.order.SeekPast(in.Max)
}
