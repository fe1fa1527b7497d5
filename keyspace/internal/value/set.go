package value

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/set"
)

// Set is a Redis set.
type Set struct {
	Box
	weight
	packed packed
	large  *largeSet // nil while packed
}

// largeSet keeps the members that are integers apart from the rest, so that
// ids take eight bytes and one odd member never converts them all.
type largeSet struct {
	ints      set.Set[int64]
	texts     set.Set[string]
	textBytes int
}

// Kind implements [Value].
func (*Set) Kind() Kind { return SetKind }

// Empty implements [Value].
func (s *Set) Empty(int64) bool { return s.Len() == 0 }

func (s *Set) measure() int {
	if l := s.large; l != nil {
		return 80 + l.ints.MemoryUsage() + l.texts.MemoryUsage() + l.textBytes
	}
	return 64 + TextSize(len(s.packed.data))
}

// Clone implements [Value].
func (s *Set) Clone() Value {
	clone := New[Set]()
	clone.weight, clone.packed = s.weight, s.packed
	if l := s.large; l != nil {
		clone.large = &largeSet{ints: *l.ints.Clone(), texts: *l.texts.Clone(), textBytes: l.textBytes}
	}
	return clone
}

// Len returns the number of members.
func (s *Set) Len() int {
	if l := s.large; l != nil {
		return l.ints.Len() + l.texts.Len()
	}
	return s.packed.n
}

// Contains reports whether member is in s.
func (s *Set) Contains(member string) bool {
	if s.large == nil {
		return s.packed.find(member, false) >= 0
	}
	if n, ok := number.ParseInt(member); ok {
		return s.large.ints.Contains(n)
	}
	return s.large.texts.Contains(member)
}

// At returns the member at position i of an order that holds until a write.
func (s *Set) At(i int) string {
	if s.large == nil {
		member, _ := s.packed.item(s.packed.nth(i))
		return member
	}
	if n, ok := s.large.ints.At(i); ok {
		return strconv.FormatInt(n, 10)
	}
	member, _ := s.large.texts.At(i - s.large.ints.Len())
	return member
}

// All yields the members.
func (s *Set) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		if s.large == nil {
			s.packed.items()(yield)
		} else {
			asText(s.large.ints.All(), s.large.texts.All())(yield)
		}
	}
}

// AppendTo appends the members to members.
func (s *Set) AppendTo(members []string) []string {
	if s.large != nil && s.large.ints.Len() > 0 {
		return slices.AppendSeq(members, s.All())
	}
	for member := range s.packed.items() {
		members = append(members, member)
	}
	if s.large != nil {
		for member := range s.large.texts.All() {
			members = append(members, member)
		}
	}
	return members
}

// Scan is [set.Set.Scan] over the integers and then the rest.
func (s *Set) Scan(cursor uint64, count int, visit func(member string)) uint64 {
	const inTexts = 1 << 63
	if s.large == nil {
		for member := range s.packed.items() {
			visit(member)
		}
		return 0
	}
	if cursor < inTexts {
		cursor = s.large.ints.Scan(cursor, count, func(n int64) { visit(strconv.FormatInt(n, 10)) })
		if cursor != 0 {
			return cursor
		}
	}
	if cursor = s.large.texts.Scan(cursor&^inTexts, count, visit); cursor != 0 {
		cursor |= inTexts
	}
	return cursor
}

// Add inserts member and reports whether it is new.
func (s *Set) Add(j *Journal, member string) bool {
	if s.large == nil {
		if s.Contains(member) {
			return false
		}
		j.record(s.packed.saved(s))
		end := len(s.packed.data)
		var fits bool
		if s.packed, fits = s.packed.splice(end, end, 1, member); fits {
			return true
		}
		s.packed, s.large = packed{}, s.unpacked()
	}
	added := s.large.add(member)
	if added {
		j.record(change{target: s, step: undoAdd, name: member})
	}
	return added
}

// Remove deletes member and reports whether it was there.
func (s *Set) Remove(j *Journal, member string) bool {
	if s.large == nil {
		at := s.packed.find(member, false)
		if at >= 0 {
			j.record(s.packed.saved(s))
			s.packed, _ = s.packed.splice(at, at+1+len(member), -1)
		}
		return at >= 0
	}
	if !s.large.remove(member) {
		return false
	}
	j.record(change{target: s, step: undoRemove, name: member})
	if s.Len() <= packAgain {
		s.pack(j)
	}
	return true
}

// unpacked returns s in the large form.
func (s *Set) unpacked() *largeSet {
	if s.large != nil {
		return s.large
	}
	large := new(largeSet)
	for member := range s.packed.items() {
		large.add(member)
	}
	return large
}

func (s *Set) pack(j *Journal) {
	members := make([]string, 0, packAgain)
	for i := range s.Len() {
		members = append(members, s.At(i))
	}
	if p, fits := (packed{}).splice(0, 0, len(members), members...); fits {
		large := s.large
		j.record(change{target: undoFunc(func() { s.packed, s.large = packed{}, large })})
		s.packed, s.large = p, nil
	}
}

func (s *Set) undo(c *change) {
	switch c.step {
	case undoPacked:
		s.packed, s.large = packed{c.text, int(c.n)}, nil
	case undoAdd:
		s.large.remove(c.name)
	case undoRemove:
		s.large.add(c.name)
	}
}

func (l *largeSet) add(member string) bool {
	if n, ok := number.ParseInt(member); ok {
		return l.ints.Add(n)
	}
	if l.texts.Contains(member) {
		return false
	}
	l.textBytes += TextSize(len(member))
	return l.texts.Add(strings.Clone(member))
}

func (l *largeSet) remove(member string) bool {
	if n, ok := number.ParseInt(member); ok {
		return l.ints.Remove(n)
	}
	removed := l.texts.Remove(member)
	if removed {
		l.textBytes -= TextSize(len(member))
	}
	return removed
}
