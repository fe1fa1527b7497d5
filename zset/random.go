package zset

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/cinnabar/cinnabar/internal/sample"
)

// Random returns a member chosen uniformly. It reports false if s is empty.
//
// Cost: O(log n). Redis: ZRANDMEMBER.
func (s *Set[M, S]) Random() (member M, score S, ok bool) {
	if s.Len() == 0 {
		return member, 0, false
	}
	p := s.pairAt(rand.IntN(s.Len()))
	return p.Member, p.Score, true
}

// Sample yields n distinct members, or all if there are fewer, in random order.
// The loop may write: a member that it removes before its turn is left out.
//
// Cost: O(k log n). Redis: ZRANDMEMBER with a positive count.
func (s *Set[M, S]) Sample(n int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) {
		var buffer [smallMax]pair[M, S]
		drawn := slices.Grow(buffer[:0], max(min(n, s.Len()), 0))
		sample.Distinct(s.Len(), n, func(rank int) bool {
			drawn = append(drawn, s.pairAt(rank))
			return true
		})
		s.yieldHeld(drawn, yield)
	}
}

// SampleWithRepeats yields n members, each chosen afresh by [Set.Random]. It
// stops early only if s is empty.
//
// Cost: O(k log n). Redis: ZRANDMEMBER with a negative count.
func (s *Set[M, S]) SampleWithRepeats(n int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) {
		for range n {
			if member, score, ok := s.Random(); !ok || !yield(member, score) {
				return
			}
		}
	}
}

// Scan visits about count members, in no particular order, and returns the
// cursor to go on from. A scan starts and ends at cursor 0. Whatever is written
// between calls, it visits every member that stays in s throughout, though
// perhaps more than once. visit may remove the member that it is given, or
// change its score; if it removes others, members may be missed.
//
// Cost: O(count). Redis: ZSCAN.
func (s *Set[M, S]) Scan(cursor uint64, count int, visit func(member M, score S)) (next uint64) {
	l := s.large
	if l == nil {
		for member, score := range s.All() {
			visit(member, score)
		}
		return 0
	}
	var buffer [64]pair[M, S]
	found := buffer[:0]
	next = l.Scan(cursor, count, func(n int) { found = slices.Grow(found, n) }, func(id int) { found = append(found, l.Pair(id)) })
	s.yieldHeld(found, func(member M, score S) bool {
		visit(member, score)
		return true
	})
	return next
}

// yieldHeld yields those of pairs that s still has when their turn comes, with their scores by then.
func (s *Set[M, S]) yieldHeld(pairs []pair[M, S], yield func(M, S) bool) {
	writes := s.writes
	for _, p := range pairs {
		held := true
		if s.writes != writes {
			p.Score, held = s.Score(p.Member)
		}
		if held && !yield(p.Member, p.Score) {
			return
		}
	}
}
