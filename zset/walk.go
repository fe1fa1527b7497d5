package zset

import (
	"cmp"
	"slices"

	"github.com/cinnabar/cinnabar/internal/ordered"
	"github.com/cinnabar/cinnabar/internal/span"
)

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
	scores  *span.Interval[S]
	members *span.Interval[M]
}

// walkRanks yields the ranks from..to-1.
func (s *Set[M, S]) walkRanks(from, to int, w *walk[M, S], yield func(M, S) bool) {
	switch {
	case from == to:
	case s.large == nil:
		s.walkSmall(from, to, w, yield)
	case w.step == forward:
		s.walkPages(s.large.Order.At(from), to-from, w, yield)
	default:
		s.walkPages(s.large.Order.At(to), to-from, w, yield)
	}
}

func (s *Set[M, S]) walkSmall(from, to int, w *walk[M, S], yield func(M, S) bool) {
	rank, writes := from, s.writes
	if w.step == backward {
		rank = to - 1
	}
	for left := to - from; left > 0; left, rank = left-1, rank+int(w.step) {
		p := s.small[rank]
		if !yield(p.Member, p.Score) {
			return
		}
		if s.writes != writes {
			s.resume(p, left-1, w, yield)
			return
		}
	}
}

const (
	// A long walk's first batch is short, since many such loops stop early.
	firstBatch = 16
	maxBatch   = 128
)

// walkPages yields at most left members of a large set, starting beside pos.
// It fetches a batch before it yields any, so that the cache misses overlap.
func (s *Set[M, S]) walkPages(pos ordered.Pos[S, uint32], left int, w *walk[M, S], yield func(M, S) bool) {
	var members [maxBatch]M
	writes := s.writes
	var scores [maxBatch]S
	size := firstBatch
	if left <= maxBatch {
		size = maxBatch
	}
	for ; left > 0; size = maxBatch {
		var ids [maxBatch]uint32
		var n int
		n, pos = w.gather(pos, scores[:min(size, left)], ids[:])
		if n == 0 {
			return
		}
		s.large.Members(ids[:n], members[:])
		for i := range n {
			p := pair[M, S]{Member: members[i], Score: scores[i]}
			if left--; !yield(p.Member, p.Score) {
				return
			}
			if s.writes != writes {
				s.resume(p, left, w, yield)
				return
			}
		}
	}
}

// gather fills scores and ids with the walk's next items, in its order, and
// returns how many and the position beyond them.
func (w *walk[M, S]) gather(pos ordered.Pos[S, uint32], scores []S, ids []uint32) (n int, next ordered.Pos[S, uint32]) {
	for n < len(scores) {
		pageScores, pageIDs, next := w.take(pos, len(scores)-n)
		if len(pageIDs) == 0 {
			break
		}
		from := n
		copy(scores[n:], pageScores)
		n, pos = n+copy(ids[n:], pageIDs), next
		if w.step == backward {
			slices.Reverse(scores[from:n])
			slices.Reverse(ids[from:n])
		}
	}
	return n, pos
}

// take returns the walk's next items, at most n and all from one page, and the
// position beyond them. It returns none only at the end of the walk.
func (w *walk[M, S]) take(pos ordered.Pos[S, uint32], n int) (scores []S, ids []uint32, next ordered.Pos[S, uint32]) {
	if w.step == forward {
		scores, ids, next = pos.TakeNext(n)
		if n = len(ids); w.scores != nil && n > 0 && !w.scores.MeetsMax(scores[n-1]) {
			n = 0
			for w.scores.MeetsMax(scores[n]) {
				n++
			}
			return scores[:n], ids[:n], ordered.Pos[S, uint32]{}
		}
		return scores, ids, next
	}
	scores, ids, next = pos.TakePrev(n)
	if n = len(ids); w.scores != nil && n > 0 && !w.scores.MeetsMin(scores[0]) {
		for w.scores.MeetsMin(scores[n-1]) {
			n--
		}
		return scores[n:], ids[n:], ordered.Pos[S, uint32]{}
	}
	return scores, ids, next
}

// resume finishes a walk whose loop writes to the set, by searching afresh for
// the pair after the last.
func (s *Set[M, S]) resume(last pair[M, S], left int, w *walk[M, S], yield func(M, S) bool) {
	ahead := map[M]struct{}{} // yielded, and then moved into the walk's way
	for ; left > 0; left-- {
		if score, ok := s.Score(last.Member); ok && cmp.Compare(score, last.Score) == int(w.step) {
			ahead[last.Member] = struct{}{}
		}
		rank := s.countBefore(last, w.step == forward)
		if w.step == backward {
			rank--
		}
		for ; ; rank += int(w.step) {
			if rank < 0 || rank >= s.Len() {
				return
			}
			last = s.pairAt(rank)
			if _, met := ahead[last.Member]; !met {
				break
			}
			delete(ahead, last.Member)
		}
		if w.scores != nil && !w.scores.Contains(last.Score) ||
			w.members != nil && !w.members.Contains(last.Member) ||
			!yield(last.Member, last.Score) {
			return
		}
	}
}
