package ranked

import (
	"slices"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/internal/ordered"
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
	if id, added = s.enroll(member); added {
		s.place(id, score)
	}
	return id, added
}

// enroll is Put without a place in the order.
func (s *Set[M, S]) enroll(member M) (id int, added bool) {
	if id, added = s.members.put(member); added {
		s.places.Append()
	}
	return id, added
}

func (s *Set[M, S]) place(id int, score S) {
	*s.places.At(id) = place[S]{score, s.Order.Insert(score, uint32(id))}
}

// Rescore changes the score of the member with an id.
func (s *Set[M, S]) Rescore(id int, score S) {
	at := s.places.At(id)
	s.Order.ExpectPage(at.page)
	*at = place[S]{score, s.Order.Move(s.Order.Locate(at.page, uint32(id)), score, uint32(id))}
}

// Remove removes the member with an id.
func (s *Set[M, S]) Remove(id int) { s.removeAt(s.locate(id)) }

func (s *Set[M, S]) removeAt(pos ordered.Pos[S, uint32]) {
	_, v := pos.Item()
	id := int(*v)
	s.Order.Delete(pos, 1)
	s.strike(id)
	if s.Order.Cold() { // the next removal will renumber the last member
		last := s.Len() - 1
		s.members.expect([]uint32{uint32(last)})
		s.Order.ExpectValues(s.places.At(last).page)
	}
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
		// Highest first, so that no removal renumbers an id that is still to go.
		slices.Sort(ids)
		for _, id := range slices.Backward(ids) {
			s.strike(int(id))
		}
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

// warm looks up, all at once, the members that removing ids would otherwise
// wait for one by one: those, and the last ones, which take their ids.
func (s *Set[M, S]) warm(ids []uint32) {
	var members [2 * ordered.PageSize]M
	var found [len(members)]int
	s.Members(ids, members[:])
	for i := range ids {
		members[len(ids)+i] = s.Member(s.Len() - 1 - i)
	}
	s.members.findEach(members[:2*len(ids)], found[:])
}

// strike removes a member that has left the order, and gives the last its id.
func (s *Set[M, S]) strike(id int) {
	if last := s.Len() - 1; id != last {
		_, v := s.locate(last).Item()
		*v = uint32(id)
		*s.places.At(id) = *s.places.At(last)
	}
	s.places.Pop()
	s.members.removeAt(id)
}
