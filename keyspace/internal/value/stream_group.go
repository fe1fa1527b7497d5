package value

import (
	"iter"
	"slices"
	"strings"

	"github.com/google/btree"
)

// Unknown is a group's count of entries read, or a consumer's time, when there is none.
const Unknown = -1

// Estimates of the heap, with trees that ascending ids leave half full.
const (
	groupSize    = 96 + emptyTreeSize
	consumerSize = 64 + emptyTreeSize
	pendingSize  = 152
)

// A Group shares a stream's entries among its consumers. Only the stream's
// primitives may change it.
type Group struct {
	Name string
	GroupCursor
	Consumers []*Consumer // by name
	pending   *btree.BTreeG[Pending]
}

// GroupCursor is how far a group has read.
type GroupCursor struct {
	LastID StreamID
	Read   int64 // Redis's entries-read, or Unknown
}

// A Consumer is a member of a group.
type Consumer struct {
	Name         string
	Seen, Active int64 // when it last asked for entries, and last got any or Unknown
	pending      *btree.BTreeG[StreamID]
}

// Pending is an entry that was delivered and is not yet acknowledged. The entry itself may have gone.
type Pending struct {
	ID         StreamID
	Owner      *Consumer
	Time       int64
	Deliveries int64
}

// Groups returns the groups, by name.
func (s *Stream) Groups() []*Group { return s.groups }

func (s *Stream) findGroup(name string) (int, bool) {
	return slices.BinarySearchFunc(s.groups, name, func(g *Group, name string) int { return strings.Compare(g.Name, name) })
}

// Group returns the group of that name, or nil.
func (s *Stream) Group(name string) *Group {
	if s != nil {
		if i, ok := s.findGroup(name); ok {
			return s.groups[i]
		}
	}
	return nil
}

// AddGroup makes a group, which must be new.
func (s *Stream) AddGroup(j *Journal, name string, at GroupCursor) *Group {
	g := &Group{Name: strings.Clone(name), GroupCursor: at, pending: newTree(func(a, b Pending) bool { return a.ID.Less(b.ID) })}
	s.attach(g)
	if j.Undoing() {
		j.UndoWith(func() { s.DropGroup(nil, g) })
	}
	j.Note(g.effect())
	return g
}

func (s *Stream) attach(g *Group) {
	i, _ := s.findGroup(g.Name)
	s.groups = slices.Insert(s.groups, i, g)
	s.bytes += g.size()
}

// DropGroup removes g.
func (s *Stream) DropGroup(j *Journal, g *Group) {
	i, _ := s.findGroup(g.Name)
	s.groups = slices.Delete(s.groups, i, i+1)
	s.bytes -= g.size()
	if j.Undoing() {
		j.UndoWith(func() { s.attach(g) })
	}
	j.Note(Effect{Verb: DropGroup, Name: g.Name})
}

func (g *Group) size() int {
	size := groupSize + TextSize(len(g.Name)) + g.pending.Len()*pendingSize
	for _, c := range g.Consumers {
		size += c.size()
	}
	return size
}

// freeze returns a copy of g that is good only for encoding.
func (g *Group) freeze() *Group {
	frozen := &Group{Name: g.Name, GroupCursor: g.GroupCursor, pending: g.pending.Clone(), Consumers: make([]*Consumer, len(g.Consumers))}
	consumers := make([]Consumer, len(g.Consumers))
	for i, c := range g.Consumers {
		consumers[i], frozen.Consumers[i] = *c, &consumers[i]
	}
	return frozen
}

func (s *Stream) copyGroup(from *Group) {
	g := s.AddGroup(nil, from.Name, from.GroupCursor)
	for _, c := range from.Consumers {
		s.PutConsumer(nil, g, c.Name, c.Seen, c.Active)
	}
	for p := range from.PendingFrom(StreamID{}, nil) {
		p.Owner = g.Consumer(p.Owner.Name)
		s.PutPending(nil, g, p)
	}
}

// Move sets how far g has read.
func (g *Group) Move(j *Journal, to GroupCursor) {
	if old := g.GroupCursor; old != to {
		if j.Undoing() {
			j.UndoWith(func() { g.GroupCursor = old })
		}
		if g.GroupCursor = to; j.noting() {
			j.Note(g.effect())
		}
	}
}

// Advance returns a cursor once it has read on to the entry id. first and length
// are the stream's. Read follows Redis's rules, which give up at a deletion.
func (s *Stream) Advance(at GroupCursor, id, first StreamID, length int) GroupCursor {
	deleted, read := s.marks.MaxDeletedID, int64(Unknown)
	switch {
	case at.Read != Unknown && !at.LastID.Less(first) && deleted.Less(at.LastID):
		read = OneMore(at.Read)
	case id.Less(deleted):
	case id == s.marks.LastID:
		read = s.marks.Added
	case id == first && deleted.Less(first):
		read = s.marks.Added - int64(length) + 1
	}
	return GroupCursor{id, max(read, Unknown)}
}

func (g *Group) findConsumer(name string) (int, bool) {
	return slices.BinarySearchFunc(g.Consumers, name, func(c *Consumer, name string) int { return strings.Compare(c.Name, name) })
}

// Consumer returns the consumer of that name, or nil.
func (g *Group) Consumer(name string) *Consumer {
	if i, ok := g.findConsumer(name); ok {
		return g.Consumers[i]
	}
	return nil
}

func (c *Consumer) size() int { return consumerSize + TextSize(len(c.Name)) }

// PutConsumer sets the times of a consumer, which it makes if need be.
func (s *Stream) PutConsumer(j *Journal, g *Group, name string, seen, active int64) *Consumer {
	c := g.Consumer(name)
	switch {
	case c == nil:
		made := &Consumer{Name: strings.Clone(name), pending: newTree(StreamID.Less)}
		s.enrol(g, made)
		if c = made; j.Undoing() {
			j.UndoWith(func() { s.DropConsumer(nil, g, made) })
		}
	case c.Seen == seen && c.Active == active:
		return c
	case j.Undoing():
		c, seen, active := c, c.Seen, c.Active
		j.UndoWith(func() { c.Seen, c.Active = seen, active })
	}
	c.Seen, c.Active = seen, active
	j.Note(c.effect(g))
	return c
}

func (s *Stream) enrol(g *Group, c *Consumer) {
	i, _ := g.findConsumer(c.Name)
	g.Consumers = slices.Insert(g.Consumers, i, c)
	s.bytes += c.size()
}

// DropConsumer removes c, and what it has pending.
func (s *Stream) DropConsumer(j *Journal, g *Group, c *Consumer) {
	dropped := slices.Collect(g.PendingFrom(StreamID{}, c))
	for _, p := range dropped {
		s.Ack(nil, g, p.ID)
	}
	i, _ := g.findConsumer(c.Name)
	g.Consumers = slices.Delete(g.Consumers, i, i+1)
	s.bytes -= c.size()
	if j.Undoing() {
		j.UndoWith(func() {
			s.enrol(g, c)
			for _, p := range dropped {
				s.PutPending(nil, g, p)
			}
		})
	}
	j.Note(Effect{Verb: DropConsumer, Name: g.Name, Text: c.Name})
}

// PendingLen returns how many entries g has pending.
func (g *Group) PendingLen() int { return g.pending.Len() }

// PendingLen returns how many entries c has pending.
func (c *Consumer) PendingLen() int { return c.pending.Len() }

// Pending returns what g knows of an entry, or false if it is not pending.
func (g *Group) Pending(id StreamID) (Pending, bool) { return g.pending.Get(Pending{ID: id}) }

// PendingBounds returns the first and last ids that are pending, or zeros.
func (g *Group) PendingBounds() (first, last StreamID) {
	lowest, _ := g.pending.Min()
	highest, _ := g.pending.Max()
	return lowest.ID, highest.ID
}

// PendingFrom yields what is pending from first on, for owner or, if that is nil,
// for all. The group must not change meanwhile.
func (g *Group) PendingFrom(first StreamID, owner *Consumer) iter.Seq[Pending] {
	return func(yield func(Pending) bool) {
		if owner == nil {
			g.pending.AscendGreaterOrEqual(Pending{ID: first}, yield)
			return
		}
		owner.pending.AscendGreaterOrEqual(first, func(id StreamID) bool {
			p, _ := g.Pending(id)
			return yield(p)
		})
	}
}

// PutPending records a delivery, in place of any earlier one of the same entry.
func (s *Stream) PutPending(j *Journal, g *Group, p Pending) {
	old, had := g.pending.ReplaceOrInsert(p)
	if !had {
		s.bytes += pendingSize
	}
	if old.Owner != p.Owner {
		if p.Owner.pending.ReplaceOrInsert(p.ID); had {
			old.Owner.pending.Delete(p.ID)
		}
	}
	if j.Undoing() {
		s.undoPending(j, g, p.ID, old)
	}
	if j.noting() {
		j.Note(p.effect(g))
	}
}

// Ack ends a delivery, and reports whether it was pending.
func (s *Stream) Ack(j *Journal, g *Group, id StreamID) bool {
	old, had := g.pending.Delete(Pending{ID: id})
	if !had {
		return false
	}
	old.Owner.pending.Delete(id)
	s.bytes -= pendingSize
	if j.Undoing() {
		s.undoPending(j, g, id, old)
	}
	e := id.effect(AckEntry)
	e.Name = g.Name
	j.Note(e)
	return true
}

func (s *Stream) undoPending(j *Journal, g *Group, id StreamID, old Pending) {
	j.UndoWith(func() {
		if old.Owner == nil {
			s.Ack(nil, g, id)
		} else {
			s.PutPending(nil, g, old)
		}
	})
}

// NextPending returns the first that is pending from id on, or false.
func (g *Group) NextPending(id StreamID) (Pending, bool) {
	for p := range g.PendingFrom(id, nil) {
		return p, true
	}
	return Pending{}, false
}

// PendingAfter is NextPending for the ids after id.
func (g *Group) PendingAfter(id StreamID) (Pending, bool) {
	p, ok := g.NextPending(id.Next())
	return p, ok && id != MaxStreamID
}
