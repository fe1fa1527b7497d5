package engine

import (
	"container/list"
	"context"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Want is a kind of pop. Each has its own queue on a key.
type Want uint8

// The kinds of pop.
const (
	WantItem   Want = iota // from a list
	WantMember             // from a sorted set
	WantDue                // from a sorted set, when its time has come
	wants
)

func (w Want) kind() value.Kind {
	if w == WantItem {
		return value.ListKind
	}
	return value.ZSetKind
}

type queueID struct {
	key  string
	want Want
}

// A queue holds the signal channels of a key's waiters, in order of arrival.
type queue struct{ list.List }

// signal never blocks: one pending signal is as good as many.
func signal(place *list.Element) {
	select {
	case place.Value.(chan struct{}) <- struct{}{}:
	default:
	}
}

func (q *queue) signalAll() {
	for place := q.Front(); place != nil; place = place.Next() {
		signal(place)
	}
}

// signalWaiters signals the first waiters of each key that op has filled.
func (op *Op) signalWaiters() {
	for _, name := range op.filled {
		k := op.Key(name)
		entry, _ := k.shard.find(name, k.hash)
		for want := range wants {
			if entry != nil && entry.Kind() == want.kind() {
				if q := k.shard.waiters[queueID{name, want}]; q != nil {
					signal(q.Front())
				}
			}
		}
	}
	op.filled = value.Emptied(op.filled)
}

// Pop says what a blocking command waits for.
type Pop struct {
	Want    Want
	Sources []string // the keys to wait on
	Keys    []string // those and any others that it uses
}

// Try is the ordinary pop behind a blocking one. If it finds nothing, it gives
// a time in Unix milliseconds to try again, or Never.
type Try func(op *Op) (done bool, retryAt int64, err error)

type waiter struct {
	Pop
	signal chan struct{}
	places map[string]*list.Element // by source; nil until it has to wait
}

// Wait runs pop as soon as it can succeed and those before it have been served.
// Waiters are only ever signalled, never handed an element, so neither a
// rollback nor a cancellation can lose one.
func (a *Access) Wait(ctx context.Context, pop Pop, try Try) error {
	w := waiter{Pop: pop}
	for {
		finished, retryAt := true, int64(value.Never)
		err := a.WriteKeys(w.Keys, func(op *Op) (err error) {
			finished = false
			if err = ctx.Err(); err == nil && w.hasTurn(op) {
				finished, retryAt, err = try(op)
			}
			if finished = finished || err != nil; finished {
				w.leave(op)
			} else if w.places == nil {
				w.join(op)
			}
			return err
		})
		if finished {
			return err
		}
		w.sleep(ctx, a.engine, retryAt)
	}
}

func (w *waiter) sleep(ctx context.Context, e *Engine, until int64) {
	var timeUp <-chan time.Time
	if until != value.Never {
		timer := time.NewTimer(e.until(until))
		defer timer.Stop()
		timeUp = timer.C
	}
	select {
	case <-w.signal:
	case <-timeUp:
	case <-ctx.Done():
	}
}

// hasTurn reports whether w is first in line at a source that has something.
// A newcomer also gets a turn at a key of the wrong type, to find its error.
func (w *waiter) hasTurn(op *Op) bool {
	for _, source := range w.Sources {
		k := op.Key(source)
		entry, err := k.Lookup(w.Want.kind())
		if err != nil && w.places == nil {
			return true
		}
		if entry != nil {
			if q := k.shard.waiters[queueID{source, w.Want}]; q == nil || q.Front() == w.places[source] {
				return true
			}
		}
	}
	return false
}

func (w *waiter) join(op *Op) {
	w.signal, w.places = make(chan struct{}, 1), make(map[string]*list.Element, len(w.Sources))
	for _, source := range w.Sources {
		if w.places[source] != nil {
			continue
		}
		s := op.Key(source).shard
		q := s.waiters[queueID{source, w.Want}]
		if q == nil {
			if q = new(queue); s.waiters == nil {
				s.waiters = make(map[queueID]*queue)
			}
			s.waiters[queueID{strings.Clone(source), w.Want}] = q
		}
		w.places[source] = q.PushBack(w.signal)
	}
}

// leave takes w out of its queues, and has the next in each signalled.
func (w *waiter) leave(op *Op) {
	for source, place := range w.places {
		s, id := op.Key(source).shard, queueID{source, w.Want}
		q := s.waiters[id]
		if q.Remove(place); q.Len() > 0 {
			op.filled = append(op.filled, source)
		} else if delete(s.waiters, id); len(s.waiters) == 0 {
			s.waiters = nil
		}
	}
}
