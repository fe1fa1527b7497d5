package queue

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A ledger is a queue's keys. Every change to them is one batch, guarded by the
// record of the job that it concerns, so workers that meet over a job cannot both
// win, and those on different jobs never conflict.
type ledger struct {
	store keyspace.Store

	jobs    string // a hash, with the fields below for each id
	due     string // a delay queue of the live jobs; one that runs is due when its lease ends
	running string // ids by the end of their lease, only for counting
	dead    string // ids of dead letters, by when they died
}

// The prefixes of the fields of jobs.
const (
	ticketField   = "t:" // of the live job
	payloadField  = "p:" // of the live job
	followerField = "f:" // the ticket and payload of one that came while it ran
	letterField   = "d:" // the last ticket and the payload of a dead letter
	reasonField   = "r:" // why it died
)

func newLedger(store keyspace.Store, prefix string) *ledger {
	return &ledger{store, prefix + "jobs", prefix + "due", prefix + "running", prefix + "dead"}
}

// A ticket is the state of a job. It has a fixed size, so that a claim needs no
// memory and a full store can drain.
type ticket struct {
	arrival  uint64  // orders the jobs that are due together
	due      float64 // in Unix milliseconds
	attempts uint64
	holder   uint64 // a random number for each claim, or 0 while the job waits
}

const (
	arrivalSize = 8
	ticketSize  = 32
)

var lastArrival atomic.Uint64

// newTicket numbers arrivals by the clock, so that processes agree on their order.
func newTicket(due float64) ticket {
	for now := uint64(time.Now().UnixNano()); ; {
		last := lastArrival.Load()
		if next := max(now, last+1); lastArrival.CompareAndSwap(last, next) {
			return ticket{arrival: next, due: due}
		}
	}
}

// dueIn returns a time that is never early, and with no delay is due at once.
func dueIn(delay time.Duration) float64 {
	if delay <= 0 {
		return float64(time.Now().UnixMilli())
	}
	return keyspace.DueAt("", time.Now().Add(delay)).Score
}

func (t ticket) encode() string {
	b := make([]byte, 0, ticketSize)
	for _, n := range [...]uint64{t.arrival, math.Float64bits(t.due), t.attempts, t.holder} {
		b = binary.BigEndian.AppendUint64(b, n)
	}
	return string(b)
}

// decodeTicket returns the ticket that text starts with, and the rest. Text that
// is too short gives the zero ticket.
func decodeTicket(text string) (t ticket, rest string) {
	if len(text) < ticketSize {
		return t, ""
	}
	word := func(i int) uint64 { return binary.BigEndian.Uint64([]byte(text[8*i : 8*i+8])) }
	return ticket{word(0), math.Float64frombits(word(1)), word(2), word(3)}, text[ticketSize:]
}

// member returns the job's name in due, where ties sort by arrival.
func (t ticket) member(id string) string {
	return string(binary.BigEndian.AppendUint64(make([]byte, 0, arrivalSize), t.arrival)) + id
}

// A record is what the store is believed to hold under an id.
type record struct {
	id                      string
	live, payload, follower keyspace.Maybe[string]
}

func (r *record) ticket() ticket {
	t, _ := decodeTicket(r.live.Value)
	return t
}

func (l *ledger) load(r *record) error {
	fields, err := l.store.HMGet(l.jobs, ticketField+r.id, payloadField+r.id, followerField+r.id)
	if err == nil {
		r.live, r.payload, r.follower = fields[0], fields[1], fields[2]
	}
	return err
}

// change applies the batch that plan makes, if r is true. If it is not, it loads
// r and plans again.
func (l *ledger) change(r *record, plan func(b *keyspace.Batch) error) error {
	for {
		var b keyspace.Batch
		l.expect(&b, ticketField+r.id, r.live)
		l.expect(&b, followerField+r.id, r.follower)
		if err := plan(&b); err != nil {
			return err
		}
		if err := l.store.Apply(&b); !errors.Is(err, keyspace.ErrConflict) {
			return err
		}
		if err := l.load(r); err != nil {
			return err
		}
	}
}

func (l *ledger) expect(b *keyspace.Batch, field string, holds keyspace.Maybe[string]) {
	if holds.OK {
		b.IfFieldEqual(l.jobs, field, holds.Value)
	} else {
		b.IfFieldMissing(l.jobs, field)
	}
}

func (l *ledger) put(b *keyspace.Batch, field, val string) {
	b.HSet(l.jobs, keyspace.Field{Name: field, Value: val})
}

// schedule makes t the ticket of id's live job.
func (l *ledger) schedule(b *keyspace.Batch, id string, t ticket) {
	l.put(b, ticketField+id, t.encode())
	b.ZAdd(l.due, keyspace.Z{Member: t.member(id), Score: t.due})
}

// reschedule is schedule for a job that has a ticket. A full DB lends room only
// to a change that has removed something, and even a new score may need some.
func (l *ledger) reschedule(b *keyspace.Batch, id string, t ticket) {
	b.HDel(l.jobs, ticketField+id)
	l.schedule(b, id, t)
}

// admit adds a job, unless it duplicates one that waits.
func (l *ledger) admit(b *keyspace.Batch, r *record, t ticket, payload string) {
	switch {
	case !r.live.OK:
		l.put(b, payloadField+r.id, payload)
		l.schedule(b, r.id, t)
	case r.ticket().holder != 0 && !r.follower.OK:
		l.put(b, followerField+r.id, t.encode()+payload)
	default:
		// The job that stands may not have been synced yet. A write waits for it.
		l.put(b, ticketField+r.id, r.live.Value)
	}
}

// retire removes the live job, whose place its follower takes.
func (l *ledger) retire(b *keyspace.Batch, r *record) {
	if r.follower.OK {
		t, payload := decodeTicket(r.follower.Value)
		b.HDel(l.jobs, followerField+r.id)
		l.put(b, payloadField+r.id, payload)
		l.schedule(b, r.id, t)
	} else {
		b.HDel(l.jobs, ticketField+r.id, payloadField+r.id)
	}
	b.ZRem(l.due, r.ticket().member(r.id))
	b.ZRem(l.running, r.id)
}

// bury makes the live job a dead letter.
func (l *ledger) bury(b *keyspace.Batch, r *record, reason string) {
	t := r.ticket()
	t.due = dueIn(0)
	l.retire(b, r)
	l.put(b, letterField+r.id, t.encode()+r.payload.Value)
	l.put(b, reasonField+r.id, fmt.Sprintf("%.4000s", reason))
	b.ZAdd(l.dead, keyspace.Z{Member: r.id, Score: t.due})
}
