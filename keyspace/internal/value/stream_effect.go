package value

import (
	"encoding/binary"
	"iter"

	"github.com/cinnabar/cinnabar/internal/arena"
	"github.com/cinnabar/cinnabar/internal/packed"
)

// Verbs on streams. N and M are the two halves of an id, and Name is a group.
// Numbers in Text are unsigned varints of their two's complement.
const (
	AppendEntry  Verb = 64 // the entry is added; Text has its names and values in turn, each after its length
	DeleteEntry  Verb = 65 // the entry goes, and counts for the greatest deleted id
	CutEntries   Verb = 66 // the entries from the id in Text up to this one go
	SetMarks     Verb = 67 // it is the last id; Text has the greatest deleted id and the count of entries added
	PutGroup     Verb = 68 // the group exists and has read up to the id; Text has its count of entries read
	DropGroup    Verb = 69 // the group goes
	PutConsumer  Verb = 70 // the consumer Text exists, was seen at the time N and active at M
	DropConsumer Verb = 71 // the consumer Text goes, with what it has pending
	PutPending   Verb = 72 // the entry is pending; Text has the time, the count of deliveries and the consumer
	AckEntry     Verb = 73 // the entry is not pending
)

// noting reports whether a change needs its effect built. If not, it is noted without.
func (j *Journal) noting() bool {
	if j != nil && j.Listened {
		return true
	}
	j.Note(Effect{})
	return false
}

func (id StreamID) effect(v Verb) Effect {
	return Effect{Verb: v, N: int64(id.Millis), M: int64(id.Seq)}
}

// with returns e with a Name, and a Text of numbers followed by rest.
func (e Effect) with(name, rest string, numbers ...uint64) Effect {
	var few [64]byte
	text := few[:0]
	for _, n := range numbers {
		text = binary.AppendUvarint(text, n)
	}
	e.Name, e.Text = name, string(append(text, rest...))
	return e
}

func cutEffect(first, last StreamID) Effect {
	return last.effect(CutEntries).with("", "", first.Millis, first.Seq)
}

func (m StreamMarks) effect() Effect {
	return m.LastID.effect(SetMarks).with("", "", m.MaxDeletedID.Millis, m.MaxDeletedID.Seq, uint64(m.Added))
}

func (g *Group) effect() Effect { return g.LastID.effect(PutGroup).with(g.Name, "", uint64(g.Read)) }

func (c *Consumer) effect(g *Group) Effect {
	return Effect{Verb: PutConsumer, Name: g.Name, Text: c.Name, N: c.Seen, M: c.Active}
}

func (p Pending) effect(g *Group) Effect {
	return p.ID.effect(PutPending).with(g.Name, p.Owner.Name, uint64(p.Time), uint64(p.Deliveries))
}

// entryEffect builds its Text in room.
func entryEffect[F StreamField](room []byte, id StreamID, fields []F) Effect {
	for _, f := range fields {
		f := streamField(f)
		room = append(binary.AppendUvarint(room, uint64(len(f.Name))), f.Name...)
		room = append(binary.AppendUvarint(room, uint64(len(f.Value))), f.Value...)
	}
	e := id.effect(AppendEntry)
	e.Text = arena.Text(room)
	return e
}

func noteEntry[F StreamField](j *Journal, id StreamID, fields []F) {
	if j.noting() {
		var room [256]byte
		j.Note(entryEffect(room[:0], id, fields))
	}
}

// StreamID returns the id in N and M.
func (e Effect) StreamID() StreamID { return StreamID{uint64(e.N), uint64(e.M)} }

// An EffectText is what is still to be read of a stream's effect.
type EffectText struct {
	Rest string
	bad  bool
}

// Uint reads a number.
func (t *EffectText) Uint() uint64 {
	n, size := binary.Uvarint([]byte(t.Rest[:min(len(t.Rest), binary.MaxVarintLen64)]))
	t.Rest, t.bad = t.Rest[max(size, 0):], t.bad || size <= 0
	return n
}

// Int reads a number, which must be no less than least.
func (t *EffectText) Int(least int64) int64 {
	n := int64(t.Uint())
	t.bad = t.bad || n < least
	return n
}

// ID reads an id.
func (t *EffectText) ID() StreamID { return StreamID{t.Uint(), t.Uint()} }

// Text reads a name or a value.
func (t *EffectText) Text() (s string) {
	n := t.Uint()
	if t.bad = t.bad || n > uint64(len(t.Rest)); t.bad {
		n = uint64(len(t.Rest))
	}
	s, t.Rest = t.Rest[:n], t.Rest[n:]
	return s
}

// Apply implements [Value].
func (s *Stream) Apply(e Effect) error {
	if !s.applyToEntries(e) && !s.applyToGroup(e) {
		return ErrBadEffect
	}
	return nil
}

func (s *Stream) applyToEntries(e Effect) bool {
	id, text := e.StreamID(), EffectText{Rest: e.Text}
	switch e.Verb {
	case AppendEntry:
		var few [8]streamField
		fields := few[:0]
		for text.Rest != "" && len(fields) < MaxStreamFields {
			fields = append(fields, streamField{text.Text(), text.Text()})
		}
		if text.bad || text.Rest != "" || len(fields) == 0 || !s.marks.LastID.Less(id) {
			return false
		}
		AddEntry(s, nil, id, fields)
	case DeleteEntry:
		s.Delete(nil, id)
	case CutEntries:
		first := text.ID()
		if text.bad || id.Less(first) {
			return false
		}
		s.cut(nil, first, id)
	case SetMarks:
		marks := StreamMarks{id, text.ID(), text.Int(0)}
		if text.bad || id.Less(s.TopID()) {
			return false
		}
		s.marks = marks
	default:
		return false
	}
	return true
}

func (s *Stream) applyToGroup(e Effect) bool {
	id, text, g := e.StreamID(), EffectText{Rest: e.Text}, s.Group(e.Name)
	if g == nil && e.Verb != PutGroup {
		return false
	}
	switch e.Verb {
	case PutGroup:
		switch at := (GroupCursor{id, text.Int(Unknown)}); {
		case text.bad:
			return false
		case g == nil:
			s.AddGroup(nil, e.Name, at)
		default:
			g.Move(nil, at)
		}
	case DropGroup:
		s.DropGroup(nil, g)
	case PutConsumer:
		s.PutConsumer(nil, g, e.Text, e.N, e.M)
	case DropConsumer:
		c := g.Consumer(e.Text)
		if c == nil {
			return false
		}
		s.DropConsumer(nil, g, c)
	case PutPending:
		p := Pending{ID: id, Time: int64(text.Uint()), Deliveries: text.Int(0)}
		if p.Owner = g.Consumer(text.Rest); text.bad || p.Owner == nil {
			return false
		}
		s.PutPending(nil, g, p)
	case AckEntry:
		s.Ack(nil, g, id)
	default:
		return false
	}
	return true
}

// Encode implements [Value]. The high half of a cursor is a section: the entries,
// and then each group's consumers and what it has pending. The low half counts
// what has been emitted of that.
func (s *Stream) Encode(cursor uint64, emit func(Effect)) (next uint64) {
	const step = 256
	switch section, done := int(cursor>>32), int(uint32(cursor)); {
	case section == 0:
		room := make([]byte, 0, 256)
		next = encodeSome(s, cursor, step/streamPageEntries, s.pagesFrom, func(p *streamPage) StreamID { return p.base }, func(p *streamPage) {
			all := p.all()
			readRun(all, make([]streamField, 0, all.to.fields), new(packed.Block), func(id StreamID, fields []streamField) {
				emit(entryEffect(room, id, fields))
			})
		})
		if next == nextSection(cursor) {
			emit(s.marks.effect())
		}
	case section%2 == 1:
		g := s.groups[section/2]
		if done == 0 {
			emit(g.effect())
		}
		for _, c := range g.Consumers[done:min(done+step, len(g.Consumers))] {
			emit(c.effect(g))
		}
		if next = cursor + step; done+step >= len(g.Consumers) {
			next = nextSection(cursor)
		}
	default:
		g := s.groups[section/2-1]
		next = encodeSome(s, cursor, step, func(id StreamID) iter.Seq[Pending] { return g.PendingFrom(id, nil) },
			func(p Pending) StreamID { return p.ID }, func(p Pending) { emit(p.effect(g)) })
	}
	if int(next>>32) > 2*len(s.groups) {
		return 0
	}
	return next
}

func nextSection(cursor uint64) uint64 { return (cursor>>32 + 1) << 32 }

// A streamPlace is the id at which a cursor goes on. A tree has no ranks, so
// without it Encode must count from the start.
type streamPlace struct {
	cursor uint64
	id     StreamID
}

// encodeSome emits up to limit of a section's items, and returns the next cursor.
func encodeSome[T any](s *Stream, cursor uint64, limit int, from func(StreamID) iter.Seq[T], idOf func(T) StreamID, emit func(T)) uint64 {
	start, skip := StreamID{}, uint32(cursor)
	if place := s.resume.Load(); place != nil && place.cursor == cursor {
		start, skip = place.id, 0
	}
	for item := range from(start) {
		switch {
		case skip > 0:
			skip--
		case limit == 0:
			s.resume.Store(&streamPlace{cursor, idOf(item)})
			return cursor
		default:
			emit(item)
			limit, cursor = limit-1, cursor+1
		}
	}
	return nextSection(cursor)
}
