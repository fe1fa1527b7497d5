package zset

import (
	"iter"
	"math/rand/v2"

	"github.com/cinnabar/cinnabar/internal/sample"
)

// Random returns a member chosen uniformly. It reports false if s is empty.
//
// Cost: O(1). Redis: ZRANDMEMBER.
func (s *Set[M, S]) Random() (member M, score S, ok bool) {
	if s.Len() == 0 {
		return member, 0, false
	}
	p := s.pairIn(rand.IntN(s.Len()))
	return p.Member, p.Score, true
}

// Sample yields n distinct members, or all if there are fewer, in random order.
// The loop may remove the member that it is given, or change its score. If it
// removes others, the sample may repeat one or fall short.
//
// Cost: O(k). Redis: ZRANDMEMBER with a positive count.
func (s *Set[M, S]) Sample(n int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) {
		members := sample.Collection[M]{Len: s.Len, Key: func(slot int) M { return s.pairIn(slot).Member }, Find: s.find}
		members.Distinct(n, func(slot int) bool {
			p := s.pairIn(slot)
			return yield(p.Member, p.Score)
		})
	}
}

// SampleWithRepeats yields n members, each chosen afresh by [Set.Random]. It
// stops early only if s is empty.
//
// Cost: O(k). Redis: ZRANDMEMBER with a negative count.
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
	found, writes := buffer[:0], s.writes
	next = l.Scan(cursor, count, func(id int) { found = append(found, l.Pair(id)) })
	for _, p := range found {
		if s.writes == writes {
			visit(p.Member, p.Score)
		} else if score, ok := s.Score(p.Member); ok {
			visit(p.Member, score)
		}
	}
	return next
}
