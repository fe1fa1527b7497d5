package value

import (
	"math/rand/v2"
	"slices"
)

// Set is a Redis set.
type Set struct{ elements }

// SetOf returns a reader of a set, which is empty for a missing key.
func SetOf(s Stored) *Set {
	if set, ok := s.Box.(*Set); ok {
		return set
	}
	return &Set{elements{page: s.Inline}}
}

// newSet returns a set of members that all differ, faster than adding each would.
func newSet(members []string) *Set {
	s := new(Set)
	ints := len(members) <= maxPacked && !slices.ContainsFunc(members, func(m string) bool { return !contentOf(m).IsInt })
	switch {
	case !ints && len(members) > maxPackedMembers:
		s.large = new(largeElements)
		s.large.Reserve(len(members))
		s.large.PutEach(members)
	case !ints && !slices.ContainsFunc(members, func(m string) bool { return len(m) > maxShort }):
		s.page.AppendKeys(members)
	default:
		for _, member := range members {
			s.Add(nil, member)
		}
	}
	return s
}

// Form implements [Value].
func (*Set) Form() Form { return SetForm }

// Clone implements [Value].
func (s *Set) Clone() Value { return &Set{s.clone()} }

// Apply implements [Value].
func (s *Set) Apply(e Effect) error { return s.apply(e, false) }

// Members returns every member.
func (s *Set) Members() []string {
	members := make([]string, s.Len())
	s.readNames(0, members)
	return members
}

// readNames fills batch with the members from a position on.
func (s *Set) readNames(from int, batch []string) {
	if s.large == nil {
		s.each(from, from+len(batch), Names, func(i int, member, _ string) { batch[i-from] = member })
		return
	}
	for i := range batch {
		batch[i] = s.large.Name(from + i)
	}
}

// Random returns any member of a set that has one.
func (s *Set) Random() string { return s.nameAt(rand.IntN(s.Len())) }

// Pop is Random, and removes the member.
func (s *Set) Pop(j *Journal) string {
	i := rand.IntN(s.Len())
	member := s.nameAt(i)
	s.remove(j, Remove, i, member)
	return member
}

// Add inserts member and reports whether it is new. If not, it keeps its deadline.
func (s *Set) Add(j *Journal, member string) bool {
	_, added := s.add(j, member, content{}, false)
	if added {
		j.Note(Effect{Verb: Put, Name: member})
	}
	return added
}
