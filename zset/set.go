package zset

import (
	"slices"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/nocopy"
	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/ranked"
)

// Errors, to be matched with [errors.Is]. A call that fails changes nothing.
var (
	// ErrNaN reports a score, weight or sum that is not a number.
	ErrNaN = number.ErrNaN
	// ErrOverflow reports an integer score that does not fit its type.
	ErrOverflow = number.ErrOverflow
	// ErrInvalidOptions reports options that are out of range or conflict.
	ErrInvalidOptions = ranked.ErrInvalidOptions
)

// Member is a type that a [Set] can hold. Strings sort by their bytes.
type Member interface {
	~string | ~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Score is a type that a [Set] can sort by.
type Score interface {
	~float32 | ~float64 | ~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Set is a sorted set. The zero value is empty and ready to use. Copy one with
// [Set.Clone].
type Set[M Member, S Score] struct {
	_ nocopy.Marker
	contents[M, S]
	writes uint // tells a walk that its position is stale
}

// contents has the marshalers, whose receivers must be values, or a Set in a
// map or an interface would encode as nothing. The marker forbids that on Set.
type contents[M Member, S Score] struct {
	// The members are in small while large is nil. Between calls, as Check in
	// export_test.go asserts, small has at most smallMax of them, and large more
	// than smallAgain.
	small small[M, S]
	large *ranked.Set[M, S]
}

// Generic code is compiled in the importing package, which can inline our
// internal packages' helpers only if this package has inlined them too. Without
// an instance here, a look-up allocates and takes several times as long.
var _ Source[string, float64] = (*Set[string, float64])(nil)

// A set takes the large form above smallMax members and leaves it at smallAgain.
const (
	smallMax   = 32
	smallAgain = 12
)

// Len returns the number of members.
//
// Cost: O(1). Redis: ZCARD.
func (s *Set[M, S]) Len() int {
	if s.large != nil {
		return s.large.Len()
	}
	return len(s.small)
}

// Contains reports whether member is in s.
//
// Cost: O(1).
func (s *Set[M, S]) Contains(member M) bool { return s.find(member) >= 0 }

// Score returns member's score. It reports false if member is not in s.
//
// Cost: O(1). Redis: ZSCORE.
func (s *Set[M, S]) Score(member M) (score S, ok bool) {
	slot := s.find(member)
	if slot < 0 {
		return 0, false
	}
	return s.scoreIn(slot), true
}

// Rank returns member's zero-based position, lowest score first, with ties in
// member order. It reports false if member is not in s.
//
// Cost: O(log n). Redis: ZRANK.
func (s *Set[M, S]) Rank(member M) (rank int, ok bool) {
	slot := s.find(member)
	switch {
	case slot < 0:
		return 0, false
	case s.large == nil:
		return slot, true
	}
	return s.large.Rank(slot), true
}

// RevRank is [Set.Rank] counted from the highest score.
//
// Cost: O(log n). Redis: ZREVRANK.
func (s *Set[M, S]) RevRank(member M) (rank int, ok bool) {
	if rank, ok = s.Rank(member); !ok {
		return 0, false
	}
	return s.Len() - 1 - rank, true
}

// At returns the member with the given rank, which counts from the end when
// negative. It reports false if there is none.
//
// Cost: O(log n). Redis: ZRANGE rank rank.
func (s *Set[M, S]) At(rank int) (member M, score S, ok bool) {
	if rank < 0 {
		rank += s.Len()
	}
	if rank < 0 || rank >= s.Len() {
		return member, 0, false
	}
	p := s.pairAt(rank)
	return p.Member, p.Score, true
}

// Clone returns a copy of s.
//
// Cost: O(n). Redis: COPY.
func (s *Set[M, S]) Clone() *Set[M, S] {
	if s.large != nil {
		return &Set[M, S]{contents: contents[M, S]{large: s.large.Clone()}}
	}
	return &Set[M, S]{contents: contents[M, S]{small: slices.Clone(s.small)}}
}

// Clear removes every member and frees the set's memory.
//
// Cost: O(1). Redis: DEL.
func (s *Set[M, S]) Clear() { s.replace(nil, nil) }

func (s *Set[M, S]) replace(small small[M, S], large *ranked.Set[M, S]) {
	s.small, s.large = small, large
	s.writes++
}

// find returns member's slot, or -1. Slots hold until the next write.
func (s *Set[M, S]) find(member M) (slot int) {
	if s.large != nil {
		return s.large.Find(member)
	}
	return s.small.find(member)
}

func (s *Set[M, S]) scoreIn(slot int) S {
	if s.large != nil {
		return s.large.Score(slot)
	}
	return s.small[slot].Score
}

func (s *Set[M, S]) pairAt(rank int) pair[M, S] {
	if s.large != nil {
		id, score := s.large.At(rank)
		return pair[M, S]{Member: s.large.Member(id), Score: score}
	}
	return s.small[rank]
}

// countBefore returns the number of pairs that sort before p, or also equal it.
func (s *Set[M, S]) countBefore(p pair[M, S], orEqual bool) int {
	if s.large != nil {
		return s.large.CountBefore(p, orEqual)
	}
	n, found := slices.BinarySearchFunc(s.small, p, pair[M, S].Compare)
	if found && orEqual {
		n++
	}
	return n
}

// MemoryUsage estimates the heap bytes that s holds, itself included, but not
// the bytes of strings that it shares with the caller. A set of over 32 members
// of type string has its own copy of them, and counts it.
//
// Cost: O(1). Redis: MEMORY USAGE.
func (s *Set[M, S]) MemoryUsage() int {
	if l := s.large; l != nil {
		return int(unsafe.Sizeof(*s)) + l.MemoryUsage()
	}
	return int(unsafe.Sizeof(*s)) + cap(s.small)*int(unsafe.Sizeof(pair[M, S]{}))
}
