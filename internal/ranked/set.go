// Package ranked is the large form of a sorted set, and the rules that every
// form follows. Package zset and the keyspace each add a small form of their own.
package ranked

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/cinnabar/cinnabar/internal/ordered"
	"github.com/cinnabar/cinnabar/internal/table"
)

// Member is zset.Member.
type Member interface {
	~string | ~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Score is zset.Score.
type Score interface {
	~float32 | ~float64 | ~int | ~int8 | ~int16 | ~int32 | ~int64 |
		~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// A Pair is a member and its score.
type Pair[M Member, S Score] struct {
	Member M
	Score  S
}

// Before reports whether p sorts before q.
func (p Pair[M, S]) Before(q Pair[M, S]) bool {
	return p.Score < q.Score || p.Score == q.Score && p.Member < q.Member
}

// Compare is [cmp.Compare] by score and then by member.
func (p Pair[M, S]) Compare(q Pair[M, S]) int {
	switch {
	case p.Score < q.Score:
		return -1
	case p.Score > q.Score:
		return 1
	}
	return cmp.Compare(p.Member, q.Member)
}

// A Set gives each member an id, which holds until the next write. Make one with [New], and do not copy it.
//
// The order holds only scores and ids, so its pages are small and the collector
// skips them. Each member notes its page, so that ranking or removing it takes
// no search from the top and compares no members.
type Set[M Member, S Score] struct {
	members roster[M, S]
	Order   ordered.Seq[S, uint32, M] // for reading only
}

// New returns an empty Set.
func New[M Member, S Score]() *Set[M, S] {
	s := new(Set[M, S])
	s.members.texts.Shape, s.members.texts.Owner = table.Shape{Notes: uint8(len(notes{}))}, (*follower[M, S])(s)
	s.Order.Init(s)
	return s
}

// Clone returns a copy with the same ids.
func (s *Set[M, S]) Clone() *Set[M, S] {
	clone := New[M, S]()
	clone.members.texts = s.members.texts.Clone()
	clone.members.texts.Owner = (*follower[M, S])(clone)
	clone.members.others.CopyFrom(&s.members.others)
	clone.Order.CopyFrom(&s.Order)
	return clone
}

// Texts returns the table of members of type string, for the sake of its deadlines.
func (s *Set[M, S]) Texts() *table.Texts { return &s.members.texts }

// MemoryUsage returns the heap bytes that s holds, itself and the text of
// members of type string included.
func (s *Set[M, S]) MemoryUsage() int {
	return int(unsafe.Sizeof(*s)) + s.members.memoryUsage() + s.Order.MemoryUsage()
}

// Len returns the number of members.
func (s *Set[M, S]) Len() int { return s.Order.Len() }

// Find returns member's id, or -1.
func (s *Set[M, S]) Find(member M) (id int) { return s.members.find(member) }

// FindEach sets ids[i] to Find(members[i]). Their cache misses overlap.
func (s *Set[M, S]) FindEach(members []M, ids []int) { s.members.findEach(members, ids) }

// Member returns the member with an id. It stays true whatever is written later.
func (s *Set[M, S]) Member(id int) M { return s.members.at(id) }

// Members sets members[i] to the member with ids[i]. Their cache misses overlap.
func (s *Set[M, S]) Members(ids []uint32, members []M) {
	s.Expect(ids)
	s.members.gather(ids, members)
}

// UncachedLen is the most members that fit in a processor's cache.
const UncachedLen = 1 << 14

// Score returns the score of the member with an id.
func (s *Set[M, S]) Score(id int) S { return scoreIn[S](s.members.notes(id)) }

// Pair returns the member with an id, and its score.
func (s *Set[M, S]) Pair(id int) Pair[M, S] { return Pair[M, S]{s.Member(id), s.Score(id)} }

// Expect starts to fetch what [Set.Pair] reads for each of a batch of ids.
func (s *Set[M, S]) Expect(ids []uint32) {
	if s.Len() > UncachedLen {
		s.members.expect(ids)
	}
}

// Rank returns the rank of the member with an id.
func (s *Set[M, S]) Rank(id int) int { return s.Order.RankOf(s.members.notes(id).page(), uint32(id)) }

// At returns the id and score of the member with a rank that exists.
func (s *Set[M, S]) At(rank int) (id int, score S) {
	score, v := s.Order.At(rank).Item()
	return int(*v), score
}

// Ranks yields the ids and pairs from rank from up to rank to. yield must not write.
func (s *Set[M, S]) Ranks(from, to int, yield func(id int, member M, score S) bool) {
	var members [table.BatchLen]M
	for pos := s.Order.At(from); from < to; {
		scores, ids, next := pos.TakeNext(min(to-from, len(members)))
		s.Members(ids, members[:])
		for i, id := range ids {
			if !yield(int(id), members[i], scores[i]) {
				return
			}
		}
		pos, from = next, from+len(ids)
	}
}

// Scan is [table.Table.Scan], and first tells expect how many it will visit. visit must not write.
func (s *Set[M, S]) Scan(cursor uint64, count int, expect func(n int), visit func(id int)) (next uint64) {
	var buffer [2 * table.BatchLen]uint32
	ids, next := s.members.scan(buffer[:0], cursor, count)
	expect(len(ids))
	for batch := range slices.Chunk(ids, len(buffer)) {
		s.Expect(batch)
		for _, id := range batch {
			visit(int(id))
		}
	}
	return next
}

// Tie implements [ordered.Owner].
func (s *Set[M, S]) Tie(id uint32) M { return s.members.at(int(id)) }

// ExpectTies implements [ordered.Owner].
func (s *Set[M, S]) ExpectTies(ids []uint32, stride int) {
	var wanted [ordered.PageSize]uint32
	n := 0
	for i := stride - 1; i < len(ids); i += stride {
		wanted[n] = ids[i]
		n++
	}
	s.members.expect(wanted[:n])
}

// Moved implements [ordered.Owner].
func (s *Set[M, S]) Moved(ids []uint32, to ordered.PageID) {
	s.Expect(ids)
	for _, id := range ids {
		s.members.notes(int(id)).setPage(to)
	}
}

func (s *Set[M, S]) locate(id int) ordered.Pos[S, uint32] {
	return s.Order.Locate(s.members.notes(id).page(), uint32(id))
}
