package value

import (
	"iter"
	"slices"
	"strings"

	"github.com/cinnabar/cinnabar/set"
)

// Set is a Redis set.
type Set struct {
	untimed
	members   set.Set[string]
	textBytes int
}

// SetOf returns a reader of a set, which is nil for a missing key.
func SetOf(s Stored) *Set {
	v, _ := s.Box.(*Set)
	return v
}

// Form implements [Value].
func (*Set) Form() Form { return SetForm }

// Empty implements [Value].
func (s *Set) Empty() bool { return s.Len() == 0 }

// Size implements [Value].
func (s *Set) Size() int { return 32 + s.members.MemoryUsage() + s.textBytes }

// Clone implements [Value].
func (s *Set) Clone() Value { return &Set{members: *s.members.Clone(), textBytes: s.textBytes} }

// Inline implements [Value].
func (*Set) Inline() ([]byte, bool) { return nil, false }

// Load implements [Value].
func (*Set) Load([]byte) {}

// Freeze implements [Value].
func (*Set) Freeze() Value { return nil }

// Len returns the number of members.
func (s *Set) Len() int { return s.members.Len() }

// Contains reports whether member is in s.
func (s *Set) Contains(member string) bool { return s.members.Contains(member) }

// At returns the member at position i of an order that holds until a write.
func (s *Set) At(i int) string {
	member, _ := s.members.At(i)
	return member
}

// All yields the members.
func (s *Set) All() iter.Seq[string] { return s.members.All() }

// AppendTo appends the members to members.
func (s *Set) AppendTo(members []string) []string { return slices.AppendSeq(members, s.All()) }

// Scan is [set.Set.Scan].
func (s *Set) Scan(cursor uint64, count int, visit func(member string)) uint64 {
	return s.members.Scan(cursor, count, visit)
}

// Add inserts member and reports whether it is new.
func (s *Set) Add(j *Journal, member string) bool {
	if s.Contains(member) {
		return false
	}
	j.Note(Effect{Verb: Put, Name: member})
	j.Undo(Effect{Verb: Remove, Name: member})
	s.textBytes += TextSize(len(member))
	return s.members.Add(strings.Clone(member))
}

// Remove deletes member and reports whether it was there.
func (s *Set) Remove(j *Journal, member string) bool {
	removed := s.members.Remove(member)
	if removed {
		j.Note(Effect{Verb: Remove, Name: member})
		j.Undo(Effect{Verb: Put, Name: member})
		s.textBytes -= TextSize(len(member))
	}
	return removed
}

// Encode implements [Value].
func (s *Set) Encode(cursor uint64, emit func(Effect)) uint64 {
	return s.Scan(cursor, 256, func(member string) { emit(Effect{Verb: Put, Name: member}) })
}

// Apply implements [Value].
func (s *Set) Apply(e Effect) error {
	switch e.Verb {
	case Put:
		s.Add(nil, e.Name)
	case Remove:
		s.Remove(nil, e.Name)
	default:
		return ErrBadEffect
	}
	return nil
}
