package zset

import (
	"cmp"
	"slices"

	"github.com/cinnabar/cinnabar/internal/ordered"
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

const (
	// A long walk's first batch is short, since many such loops stop early.
	firstBatch = 16
	maxBatch   = 128
	// A set with more members than this does not fit in a processor's cache.
	uncachedLen = 1 << 18
)

// walkPages yields at most left members of a large set, starting beside pos.
// It fetches a batch before it yields any, so that the cache misses overlap.
func (s *Set[M, S]) walkPages(pos ordered.Pos[S, uint32], left int, w *walk[M, S], yield func(M, S) bool) {
	var members [maxBatch]M
	entries, writes := &s.large.entries, s.writes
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
		if entries.Len() > uncachedLen {
			entries.Expect(ids[:n])
		}
		for i, id := range ids[:n] {
			members[i] = entries.At(int(id)).Key
		}
		for i := range n {
			p := pair[M, S]{members[i], scores[i]}
			if left--; !yield(p.member, p.score) {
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
		if n = len(ids); w.scores != nil && n > 0 && !w.scores.meetsMax(scores[n-1]) {
			n = 0
			for w.scores.meetsMax(scores[n]) {
				n++
			}
			return scores[:n], ids[:n], ordered.Pos[S, uint32]{}
		}
		return scores, ids, next
	}
	scores, ids, next = pos.TakePrev(n)
	if n = len(ids); w.scores != nil && n > 0 && !w.scores.meetsMin(scores[0]) {
		for w.scores.meetsMin(scores[n-1]) {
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
		if score, ok := s.Score(last.member); ok && cmp.Compare(score, last.score) == int(w.step) {
			ahead[last.member] = struct{}{}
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
			if _, met := ahead[last.member]; !met {
				break
			}
			delete(ahead, last.member)
		}
		if w.scores != nil && !w.scores.contains(last.score) ||
			w.members != nil && !w.members.contains(last.member) ||
			!yield(last.member, last.score) {
			return
		}
	}
}
