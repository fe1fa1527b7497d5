package engine

import (
	"container/list"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// Wait says what a blocking command waits for.
type Wait struct {
	// Once it waits, it passes over a source of another kind, unless this is AnyKind.
	Kind value.Kind
	// Waiters with the same Line on a key take turns, in order of arrival. Those
	// with none are all woken by a change.
	Line    string
	Sources []string // the keys to wait on
	Keys    []string // those and any others that it uses
	// Arrive, if set, runs before the first try, even if others are ahead.
	Arrive func(op *Op) error
}

// Try is the ordinary command behind a blocking one, on the sources at which it
// has its turn. If it finds nothing, it gives a time in Unix milliseconds to try
// again, or Never.
type Try func(op *Op, sources []string) (done bool, retryAt int64, err error)

// A line holds the signal channels of a key's waiters, in order of arrival.
type line struct {
	name string
	list.List
}

func (s *shard) line(key, name string) *line {
	for _, l := range s.waiters[key] {
		if l.name == name {
			return l
		}
	}
	return nil
}

// signal never blocks: one pending signal is as good as many.
func (l *line) signal(all bool) {
	for place := l.Front(); place != nil; place = place.Next() {
		select {
		case place.Value.(chan struct{}) <- struct{}{}:
		default:
		}
		if !all {
			return
		}
	}
}

func (s *shard) wake(key string) {
	for _, l := range s.waiters[key] {
		l.signal(l.name == "")
	}
}

func (s *shard) wakeAll() {
	for _, lines := range s.waiters {
		for _, l := range lines {
			l.signal(true)
		}
	}
}

type waiter struct {
	Wait
	signal chan struct{}
	places map[string]*list.Element // by source; nil until it has to wait
}

// Wait runs try as soon as it can succeed and those before it have been served.
// Waiters are only ever signalled, never handed an element, so neither a
// rollback nor a cancellation can lose one.
func (a *Access) Wait(ctx context.Context, wait Wait, try Try) error {
	w := waiter{Wait: wait}
	for {
		finished, retryAt := true, int64(never)
		err := a.WriteKeys(w.Keys, func(op *Op) (err error) {
			finished = false
			if err = ctx.Err(); err == nil && w.places == nil && w.Arrive != nil {
				err = w.Arrive(op)
			}
			if err == nil {
				if sources := w.turns(op); len(sources) > 0 {
					finished, retryAt, err = try(op, sources)
				}
			}
			if finished = finished || err != nil; finished {
				w.leave(op)
			} else if w.places == nil {
				w.join(op)
			}
			return err
		})
		if w.places != nil && errors.Is(err, ErrDeadlock) {
			go w.abandon(a)
		}
		if finished {
			return err
		}
		w.sleep(ctx, a.engine, retryAt)
	}
}

// abandon leaves the lines once the locks can be had.
func (w waiter) abandon(a *Access) {
	_ = a.WriteKeys(w.Sources, func(op *Op) error { // after Close there are no lines
		w.leave(op)
		return nil
	})
}

func (w *waiter) sleep(ctx context.Context, e *Engine, until int64) {
	var timeUp <-chan time.Time
	if until != never {
		timer := time.NewTimer(e.clock.sleepFor(until))
		defer timer.Stop()
		timeUp = timer.C
	}
	select {
	case <-w.signal:
	case <-timeUp:
	case <-ctx.Done():
	}
}

// turns returns the sources at which nobody is ahead of w. A newcomer also gets a
// turn at a key of the wrong type, to find its error.
func (w *waiter) turns(op *Op) []string {
	passOver := func(source string) bool {
		k := op.Handle(source)
		if k.shard.waiters == nil {
			return false
		}
		if _, err := k.Lookup(w.Kind); err != nil {
			return w.places != nil
		}
		l := k.shard.line(source, w.Line)
		return w.Line != "" && l != nil && l.Front() != w.places[source]
	}
	if slices.ContainsFunc(w.Sources, passOver) {
		return slices.DeleteFunc(slices.Clone(w.Sources), passOver)
	}
	return w.Sources
}

func (w *waiter) join(op *Op) {
	w.signal, w.places = make(chan struct{}, 1), make(map[string]*list.Element, len(w.Sources))
	for _, source := range w.Sources {
		if w.places[source] != nil {
			continue
		}
		s := op.Handle(source).shard
		l := s.line(source, w.Line)
		if l == nil {
			if l = (&line{name: w.Line}); s.waiters == nil {
				s.waiters = make(map[string][]*line)
			}
			key := strings.Clone(source)
			s.waiters[key] = append(s.waiters[key], l)
		}
		w.places[source] = l.PushBack(w.signal)
	}
}

// leave takes w out of its lines, and signals the next in each.
func (w *waiter) leave(op *Op) {
	for source, place := range w.places {
		s := op.Handle(source).shard
		l := s.line(source, w.Line)
		if l.Remove(place); l.Len() > 0 {
			if w.Line != "" {
				l.signal(false)
			}
		} else if rest := slices.DeleteFunc(s.waiters[source], func(other *line) bool { return other == l }); len(rest) > 0 {
			s.waiters[source] = rest
		} else if delete(s.waiters, source); len(s.waiters) == 0 {
			s.waiters = nil
		}
	}
}
