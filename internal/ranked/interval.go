package ranked

import (
	"cmp"

	"github.com/cinnabar/cinnabar/internal/ordered"
	"github.com/cinnabar/cinnabar/internal/span"
)

// RanksByScore returns the half-open range of the ranks whose scores are in the interval.
func (s *Set[M, S]) RanksByScore(in *span.Interval[S]) (from, to int) {
	if in.HasNaN() {
		return 0, 0
	}
	from = s.Order.Rank(s.StartOf(in))
	return from, max(from, s.Order.Rank(s.EndOf(in)))
}

// StartOf returns the position before the first score that meets the minimum.
func (s *Set[M, S]) StartOf(in *span.Interval[S]) ordered.Pos[S, uint32] {
	switch {
	case in.NoMin:
		return s.Order.Start()
	case in.ExcludeMin:
		return s.Order.SeekPast(in.Min)
	}
	return s.Order.Seek(in.Min)
}

// EndOf returns the position after the last score that meets the maximum.
func (s *Set[M, S]) EndOf(in *span.Interval[S]) ordered.Pos[S, uint32] {
	switch {
	case in.NoMax:
		return s.Order.End()
	case in.ExcludeMax:
		return s.Order.Seek(in.Max)
	}
	return s.Order.SeekPast(in.Max)
}

// RanksByMember is RanksByScore for members. Unless they are in order, which it
// selects is unspecified. s must not be empty.
func (s *Set[M, S]) RanksByMember(in *span.Interval[M]) (from, to int) {
	score, _ := s.Order.Start().Item()
	if top, _ := s.Order.End().Before(); score != top[len(top)-1] {
		return in.Bisect(s.Len(), func(rank int, bound M) int {
			id, _ := s.At(rank)
			return cmp.Compare(s.Member(id), bound)
		})
	}
	to = s.Len()
	if !in.NoMin {
		from = s.countBeforeBound(Pair[M, S]{in.Min, score}, in.ExcludeMin)
	}
	if !in.NoMax {
		to = s.countBeforeBound(Pair[M, S]{in.Max, score}, !in.ExcludeMax)
	}
	return from, max(from, to)
}

// countBeforeBound is CountBefore in a set of one score. A bound is often a
// member, whose rank costs a third of a search.
func (s *Set[M, S]) countBeforeBound(p Pair[M, S], orEqual bool) int {
	id := s.Find(p.Member)
	switch {
	case id < 0:
		return s.CountBefore(p, orEqual)
	case orEqual:
		return s.Rank(id) + 1
	}
	return s.Rank(id)
}

// CountBefore returns the number of pairs that sort before p, or also equal it.
func (s *Set[M, S]) CountBefore(p Pair[M, S], orEqual bool) int {
	pos, found := s.Order.Find(p.Score, p.Member)
	if found && orEqual {
		return s.Order.Rank(pos) + 1
	}
	return s.Order.Rank(pos)
}
