package value

import (
	"slices"

	"github.com/cinnabar/cinnabar/internal/packed"
	"github.com/cinnabar/cinnabar/internal/table"
)

// Set is a Redis set.
type Set struct{ elements }

// SetOf returns a reader of a set, which is empty for a missing key.
func SetOf(s *Stored) *Set {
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
		bytes := 0
		for _, member := range members {
			bytes += len(member)
		}
		s.large = new(table.Texts)
		s.large.Reserve(len(members), bytes)
		s.large.AddNew(members, nil)
	case !ints && !slices.ContainsFunc(members, func(m string) bool { return len(m) > maxShort }):
		s.page.AppendKeys(members)
		s.page = s.page.Tight()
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
	for rest, cursor := members, min(len(members), 1); cursor != 0; {
		var batch []string
		batch, cursor = s.read(cursor, rest)
		rest = rest[len(batch):]
	}
	return members
}

// read puts the next few members in buffer. A walk starts at cursor 1, and is over when it gets 0.
func (s *Set) read(cursor int, buffer []string) (batch []string, next int) {
	if s.large != nil {
		var room [table.BatchLen]uint32
		ids, next := s.large.Read(cursor, room[:min(len(room), len(buffer))])
		s.large.Names(ids, buffer)
		return buffer[:len(ids)], next
	}
	from, to := cursor-1, min(cursor-1+len(buffer), s.Len())
	var block packed.Block
	if batch = buffer[:to-from]; s.page.IsInts() {
		s.prepare(&block, len(batch), Names)
		var c packed.IntCursor
		c.Seek(*s.ints(), from)
		for i := range batch {
			batch[i] = block.Int(c.Read())
		}
	} else {
		block.Grow(s.page.TextSize(from, to))
		var c packed.Cursor
		c.Seek(s.page, from, 0)
		for i := range batch {
			batch[i] = c.Read(&block)
		}
	}
	return batch, (to + 1) % (s.Len() + 1)
}

// Random returns any member of a set that has one.
func (s *Set) Random() string { return s.nameAt(s.random()) }

// Pop is Random, and removes the member.
func (s *Set) Pop(j *Journal) string {
	i := s.random()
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
