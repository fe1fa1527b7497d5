package table

import (
	"encoding/binary"
	"unsafe"
)

// A timetable has the deadlines of the entries that have any, by their tickets. Those
// are dense: when one is cancelled, the holder of the last takes it over.
type timetable struct {
	deadlines Deadlines
	ids       Array[uint32]
}

func (tt *timetable) memoryUsage() int {
	if tt == nil {
		return 0
	}
	return int(unsafe.Sizeof(*tt)) + tt.deadlines.MemoryUsage() + tt.ids.MemoryUsage()
}

func (tt *timetable) clone() *timetable {
	if tt == nil {
		return nil
	}
	return &timetable{tt.deadlines.Clone(), tt.ids.Clone()}
}

// ticket returns that of an entry, or -1.
func (t *Texts) ticket(id int) int {
	if t.timed == nil {
		return -1
	}
	return t.readTicket(t.record(id))
}

func (t *Texts) readTicket(r record) int {
	if r[0]&hasTicket == 0 {
		return -1
	}
	return int(binary.LittleEndian.Uint32(r[t.ticketAt(r):]))
}

func (t *Texts) writeTicket(id, ticket int) {
	r := t.record(id)
	binary.LittleEndian.PutUint32(r[t.ticketAt(r):], uint32(ticket))
	r[0] |= hasTicket
	*t.timed.ids.At(ticket) = uint32(id)
}

// cancel gives up a ticket, whose holder still has its number.
func (t *Texts) cancel(ticket int) {
	tt := t.timed
	last := tt.ids.Len() - 1
	t.writeTicket(int(*tt.ids.At(last)), ticket)
	tt.deadlines.Fill(ticket, last)
	if tt.ids.Pop(); last == 0 {
		t.timed = nil
	}
}

// Deadline returns that of the entry with the given id, which may be [Never].
func (t *Texts) Deadline(id int) int64 {
	if ticket := t.ticket(id); ticket >= 0 {
		return t.timed.deadlines.At(ticket)
	}
	return Never
}

// SetDeadline changes that of the entry with the given id.
func (t *Texts) SetDeadline(id int, deadline int64) (newID int) {
	switch ticket := t.ticket(id); {
	case ticket >= 0 && deadline != Never:
		t.timed.deadlines.Set(ticket, deadline)
	case ticket >= 0:
		t.cancel(ticket)
		r := t.record(id)
		r[0] &^= hasTicket
		t.resize(id, 0, t.ticketAt(r)+ticketLen, t.ticketAt(r), false) // which never moves it
	case deadline != Never:
		size := t.ticketAt(t.record(id))
		if id = t.resize(id, size, size, size+ticketLen, false); t.timed == nil {
			t.timed = new(timetable)
		}
		ticket = t.timed.ids.Len()
		t.timed.ids.Append()
		t.writeTicket(id, ticket)
		t.timed.deadlines.Set(ticket, deadline)
	}
	return id
}

// Deadlines is [Deadlines.Bounds] for all the entries.
func (t *Texts) Deadlines() (first, last int64) {
	if t.timed == nil {
		return Never, Never
	}
	return t.timed.deadlines.Bounds(t.Len())
}

// Earliest returns the id of the entry with the first deadline, of which there must be one.
func (t *Texts) Earliest() int { return int(*t.timed.ids.At(t.timed.deadlines.Earliest())) }
