package engine

import (
	"iter"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Deadlines have no queue. A shard's entries fall into blocks, and due[b] is no
// later than any deadline in block b. Setting a deadline can only lower that
// bound, so refreshing one costs a comparison. The sweep reads the blocks whose
// bound has passed, and makes it exact again.
const (
	blockLen      = 64
	sweepBlocks   = 8   // under one hold of a shard's lock
	sweepFields   = 512 // likewise
	sweepInterval = 10  // milliseconds between sweeps, at least
)

// watchDeadlines makes sure that the sweep will come for entry, which has that id.
func (s *shard) watchDeadlines(e *Engine, id int, entry *Entry) {
	due, block := entry.due(), id/blockLen
	if due == value.Never || block < len(s.due) && s.due[block] <= due {
		return
	}
	for len(s.due) <= block {
		s.due = append(s.due, value.Never)
	}
	s.due[block] = due
	if due < s.earliest.Load() {
		s.earliest.Store(due)
		e.schedule(due)
	}
}

func (s *shard) blockBounds(block int) (from, to int) {
	return block * blockLen, min((block+1)*blockLen, s.entries.Len())
}

// dueBlocks yields the blocks that may hold something expired, highest first,
// so that a deletion only ever moves an entry that has been seen.
func (s *shard) dueBlocks(now int64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for block := len(s.due) - 1; block >= 0; block-- {
			if s.due[block] < now && !yield(block) {
				return
			}
		}
	}
}

// alarm starts the sweep.
type alarm struct {
	mu        sync.Mutex
	at        atomic.Int64 // the deadline that it waits for, Never, or held
	timer     *time.Timer
	simulated bool // whether timer is

	hurried atomic.Int64 // when a writer last swept without waiting for it
}

// held keeps the alarm from being set, during a sweep and after Close.
const held = math.MinInt64

func (e *Engine) schedule(deadline int64) {
	a := &e.alarm
	if deadline >= a.at.Load() {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if deadline < a.at.Load() {
		e.setAlarm(deadline, 0)
	}
}

// setAlarm needs the alarm's lock.
func (e *Engine) setAlarm(deadline, minMillis int64) {
	a := &e.alarm
	a.at.Store(deadline)
	wait := max(e.until(deadline+1), time.Duration(minMillis)*time.Millisecond)
	if a.usable() {
		a.timer.Reset(wait)
		return
	}
	// The timer must not keep a dropped database alive, nor outlive it. A
	// simulated one ends with its test.
	engine := weak.Make(e)
	a.timer = time.AfterFunc(wait, func() {
		if e := engine.Value(); e != nil {
			e.ring()
		}
	})
	if a.simulated = simulated(); !a.simulated {
		runtime.AddCleanup(e, func(t *time.Timer) { t.Stop() }, a.timer)
	}
}

// usable reports whether there is a timer that this goroutine may touch. It is
// fatal to touch a simulated one from outside its test.
func (a *alarm) usable() bool { return a.timer != nil && (!a.simulated || simulated()) }

// until returns how long it is to a time in Unix milliseconds, up to a year.
func (e *Engine) until(millis int64) time.Duration {
	const year = 365 * 24 * 3600 * 1000
	now := e.clock.micros()
	return time.Duration(min(max(millis, 0), now/1000+year)*1000-now) * time.Microsecond
}

func (a *alarm) stop() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.at.Store(held)
	if a.usable() {
		a.timer.Stop()
	}
}

func (e *Engine) ring() {
	a := &e.alarm
	a.mu.Lock()
	busy := a.at.Swap(held) == held
	a.mu.Unlock()
	if busy {
		return
	}
	defer e.resetAlarm()
	for e.sweep(false) {
		runtime.Gosched()
	}
	// Simulated time would stop while the sweep waited for a transaction that sleeps.
	for !simulated() && e.sweep(true) {
		runtime.Gosched()
	}
}

func (e *Engine) resetAlarm() {
	a := &e.alarm
	a.mu.Lock()
	defer a.mu.Unlock()
	if e.closed.Load() {
		return
	}
	a.at.Store(value.Never) // first, so that a deadline set from here on is not missed
	earliest := int64(value.Never)
	for i := range e.shards {
		earliest = min(earliest, e.shards[i].earliest.Load())
	}
	if earliest != value.Never {
		e.setAlarm(earliest, sweepInterval)
	}
}

// sweep reclaims a batch from each shard, and reports whether any has more. A
// transaction may hold its shards for long, so it passes over those unless it
// is patient and they are overdue.
func (e *Engine) sweep(patient bool) (more bool) {
	due := e.clock.millis()
	if patient {
		due -= 2 * sweepInterval
	}
	for i := range e.shards {
		if s := &e.shards[i]; s.earliest.Load() < due && (patient || s.transactions.Load() == 0) {
			op := e.newOp(writing)
			op.undoable = false
			op.want(uint8(i))
			if op.lock() != nil {
				return false
			}
			more = op.sweep(s) || more
			op.commit()
		}
	}
	return more
}

func (op *Op) sweep(s *shard) (more bool) {
	now, blocks, fields := op.Now(), sweepBlocks, sweepFields
	for block := range s.dueBlocks(now) {
		if more = blocks == 0 || fields == 0; more {
			break
		}
		blocks--
		due := int64(value.Never)
		from, to := s.blockBounds(block)
		for id := to - 1; id >= from; id-- {
			if s.entries.At(id).due() < now {
				fields -= op.reclaim(s, id, fields)
			}
			if id < s.entries.Len() {
				due = min(due, s.entries.At(id).due())
			}
		}
		s.due[block] = due
		more = due < now
	}
	s.due = s.due[:min(len(s.due), (s.entries.Len()+blockLen-1)/blockLen)]
	if len(s.due) == 0 {
		s.due = nil
		s.earliest.Store(value.Never)
	} else {
		s.earliest.Store(slices.Min(s.due))
	}
	return more
}

// reclaim deletes an expired key, or else up to limit of its expired fields.
func (op *Op) reclaim(s *shard, id, limit int) (fields int) {
	k := op.keyAt(s, id)
	if k.entry.expired(op.Now()) {
		k.expire()
		return 0
	}
	stamp := s.stamp(id)
	fields = k.BeginEdit().(*value.Hash).RemoveExpired(op.Now(), limit)
	k.EndEdit(true)
	s.restoreStamp(op.engine, id, stamp) // this was no use of the key
	return fields
}
