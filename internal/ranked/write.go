package ranked

import (
	"slices"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/ordered"
	"github.com/cinnabar/cinnabar/internal/table"
)

// Conditions has the fields of zset.AddOptions, which converts to it.
type Conditions struct{ NX, XX, GT, LT bool }

// Decide returns the score that a write gives a member whose score is old, and
// whether the conditions allow it. A relative write adds to the old score.
func Decide[S Score](c Conditions, old, score S, relative bool) (_ S, allowed bool, err error) {
	if c.NX {
		return 0, false, nil
	}
	if relative {
		if score, err = number.Add(old, score); err != nil {
			return 0, false, err
		}
	}
	if c.GT && score <= old || c.LT && score >= old {
		return 0, false, nil
	}
	return score, true, nil
}

// Put returns member's id, first adding it with score if it is absent. Adding
// in ascending order takes no search.
func (s *Set[M, S]) Put(member M, score S) (id int, added bool) {
	if id, added = s.members.put(member); added {
		s.place(id, score)
	}
	return id, added
}

func (s *Set[M, S]) place(id int, score S) {
	n := s.members.notes(id)
	setScore(n, score)
	n.setPage(s.Order.Insert(score, uint32(id)))
}

// Rescore changes the score of the member with an id.
func (s *Set[M, S]) Rescore(id int, score S) {
	n := s.members.notes(id)
	s.Order.ExpectPage(n.page())
	setScore(n, score)
	n.setPage(s.Order.Move(s.Order.Locate(n.page(), uint32(id)), score, uint32(id)))
}

// Remove removes the member with an id.
func (s *Set[M, S]) Remove(id int) {
	s.Order.ExpectPage(s.members.notes(id).page())
	s.removeAt(s.locate(id))
}

func (s *Set[M, S]) removeAt(pos ordered.Pos[S, uint32]) {
	_, v := pos.Item()
	id := int(*v)
	s.Order.Delete(pos, 1)
	s.strike(id)
	s.members.texts.Tidy()
}

// ExpectPops precedes the removal of the first or last rank. Now and then it
// starts to fetch the members that further pops at that end will take.
func (s *Set[M, S]) ExpectPops(rank int) {
	const ahead = 8
	if !s.Order.Cold() {
		return
	}
	_, ids := s.Order.Start().After()
	if rank > 0 {
		_, ids = s.Order.End().Before()
	}
	if len(ids)%ahead == 0 {
		s.warm(ids[min(rank, len(ids)-ahead):][:ahead])
	}
}

// RemoveRanks removes the members from rank from up to rank to.
func (s *Set[M, S]) RemoveRanks(from, to int) {
	if to-from == 1 {
		s.removeAt(s.Order.At(from))
		return
	}
	var buffer [ordered.PageSize]uint32
	for from < to {
		pos := s.Order.At(from)
		_, ids := pos.After()
		ids = append(buffer[:0], ids[:min(len(ids), to-from)]...)
		s.Order.Delete(pos, len(ids))
		to -= len(ids)

		if s.Len() > UncachedLen {
			s.warm(ids)
		}
		if !holdsText[M]() { // highest first, so that no removal renumbers an id that is still to go
			slices.Sort(ids)
		}
		for _, id := range slices.Backward(ids) {
			s.strike(int(id))
		}
		s.members.texts.Tidy()
	}
}

// Without returns a new set of the members outside the ranks from..to-1, which
// costs less than removing them if they are half of s or more.
func (s *Set[M, S]) Without(from, to int) *Set[M, S] {
	rest := New[M, S]()
	keep := func(_ int, member M, score S) bool {
		rest.Put(member, score)
		return true
	}
	s.Ranks(0, from, keep)
	s.Ranks(to, s.Len(), keep)
	return rest
}

// warm looks up, all at once, the members that removing ids would otherwise wait for one by one.
func (s *Set[M, S]) warm(ids []uint32) {
	var members [table.BatchLen]M
	var found [len(members)]int
	for batch := range slices.Chunk(ids, len(members)) {
		s.Members(batch, members[:])
		s.members.findEach(members[:len(batch)], found[:])
	}
}

// strike removes a member that has left the order.
func (s *Set[M, S]) strike(id int) {
	if holdsText[M]() {
		s.members.texts.Remove(id)
		return
	}
	last := s.members.others.Len() - 1
	if s.members.others.RemoveAt(id); id != last {
		s.renumber(uint32(last), uint32(id))
	}
}

// renumber follows a member that has a new id.
func (s *Set[M, S]) renumber(from, to uint32) {
	_, v := s.Order.Locate(s.members.notes(int(to)).page(), from).Item()
	*v = to
}

// A follower is a Set as the owner of its texts.
type follower[M Member, S Score] Set[M, S]

// Moved implements [table.Owner].
func (f *follower[M, S]) Moved(from, to [table.BatchLen]uint32, n int) {
	const ahead = 4
	s := (*Set[M, S])(f)
	for i := range n + ahead {
		if i < n {
			s.Order.ExpectValues(s.members.notes(int(to[i])).page())
		}
		if i >= ahead {
			s.renumber(from[i-ahead], to[i-ahead])
		}
	}
}
