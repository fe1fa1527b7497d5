package zset

import "github.com/cinnabar/cinnabar/internal/ordered"

// A direction is the step from one rank to the next.
type direction int

const (
	forward  direction = 1
	backward direction = -1
)

// skip narrows the ranks from..to-1 by the first offset that a walk would meet.
func (d direction) skip(from, to, offset int) (int, int) {
	switch {
	case offset < 0 || offset >= to-from:
		return 0, 0
	case d == backward:
		return from, to - offset
	}
	return from + offset, to
}

// A walk is a direction, and the interval, if any, that it stays in.
type walk[M Member, S Score] struct {
	step    direction
	scores  *Interval[S]
	members *Interval[M]
}

// walkRanks yields the ranks from..to-1.
func (s *Set[M, S]) walkRanks(from, to int, w *walk[M, S], yield func(M, S) bool) {
	switch {
	case from == to:
	case s.large == nil:
		s.walkSmall(from, to, w, yield)
	case w.step == forward:
		s.walkPages(s.large.order.At(from), to-from, w, yield)
	default:
		s.walkPages(s.large.order.At(to), to-from, w, yield)
	}
}

func (s *Set[M, S]) walkSmall(from, to int, w *walk[M, S], yield func(M, S) bool) {
	rank, writes := from, s.writes
	if w.step == backward {
		rank = to - 1
	}
	for left := to - from; left > 0; left, rank = left-1, rank+int(w.step) {
		p := s.small[rank]
		if !yield(p.member, p.score) {
			return
		}
		if s.writes != writes {
			s.resume(p, left-1, w, yield)
			return
		}
	}
}

// walkPages yields at most left members of a large set, starting beside pos.
func (s *Set[M, S]) walkPages(pos ordered.Pos[S, uint32], left int, w *walk[M, S], yield func(M, S) bool) {
	entries, writes, step := &s.large.entries, s.writes, int(w.step)
	for pos.Valid() {
		var scores []S
		var ids []uint32
		i := 0
		if w.step == forward {
			scores, ids = pos.After()
		} else {
			scores, ids = pos.Before()
			i = len(ids) - 1
		}
		for ; uint(i) < uint(len(ids)); i += step {
			if w.scores != nil && !w.scores.contains(scores[i]) {
				return
			}
			p := pair[M, S]{entries.At(int(ids[i])).Key, scores[i]}
			if left--; !yield(p.member, p.score) || left == 0 {
				return
			}
			if s.writes != writes {
				s.resume(p, left, w, yield)
				return
			}
		}
		if w.step == forward {
			pos = pos.NextPage()
		} else {
			pos = pos.PrevPage()
		}
	}
}

// resume finishes a walk whose loop writes to the set, by searching afresh for
// the pair after the last.
func (s *Set[M, S]) resume(last pair[M, S], left int, w *walk[M, S], yield func(M, S) bool) {
	for ; left > 0; left-- {
		rank := s.countBefore(last, w.step == forward)
		if w.step == backward {
			rank--
		}
		if rank < 0 || rank >= s.Len() {
			return
		}
		last = s.pairAt(rank)
		if w.scores != nil && !w.scores.contains(last.score) ||
			w.members != nil && !w.members.contains(last.member) ||
			!yield(last.member, last.score) {
			return
		}
	}
}
