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
	return p.member, p.score, true
}

// Sample yields n distinct members, or all if there are fewer, in random order.
// If the loop writes to s, it may yield fewer, or one twice.
//
// Cost: O(k). Redis: ZRANDMEMBER with a positive count.
func (s *Set[M, S]) Sample(n int) iter.Seq2[M, S] {
	return func(yield func(M, S) bool) {
		for slot := range sample.Distinct(s.Len(), n) {
			if slot >= s.Len() {
				continue
			}
			if p := s.pairIn(slot); !yield(p.member, p.score) {
				return
			}
		}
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
// perhaps more than once. If visit itself writes to s, members may be missed.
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
	return l.entries.Scan(cursor, count, func(id int) {
		if s.large == l {
			e := l.entries.At(id)
			visit(e.Key, e.Value.score)
		}
	})
}
