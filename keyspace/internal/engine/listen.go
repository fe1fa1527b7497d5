package engine

import (
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

type listener = func(value.Effects)

type listeners struct {
	mu  sync.Mutex
	all atomic.Pointer[[]*listener] // nil if there is none
}

func (l *listeners) any() bool { return l.all.Load() != nil }

func (l *listeners) change(f func([]*listener) []*listener) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var all []*listener
	if old := l.all.Load(); old != nil {
		all = slices.Clone(*old)
	}
	if all = f(all); len(all) == 0 {
		l.all.Store(nil)
	} else {
		l.all.Store(&all)
	}
}

// Listen passes f the effects of each commit until stop is called. f runs under
// the commit's locks, so it must be quick, and must copy what it keeps. Only with
// a log do the effects hold the contents of a value that is stored whole.
func (e *Engine) Listen(f func(value.Effects)) (stop func()) {
	e.listeners.change(func(all []*listener) []*listener { return append(all, &f) })
	return func() {
		e.listeners.change(func(all []*listener) []*listener {
			return slices.DeleteFunc(all, func(other *listener) bool { return other == &f })
		})
	}
}

// announce passes on the effects of a commit.
func (op *Op) announce() {
	e := op.engine
	if all := e.listeners.all.Load(); all != nil {
		for _, f := range *all {
			(*f)(op.journal.Effects)
		}
	}
	if !op.removed {
		return
	}
	for effect := range op.journal.Effects.All {
		switch effect.Verb {
		case value.Expired:
			e.expiries.Add(1)
		case value.Evicted:
			e.evictions.Add(1)
		default:
			continue
		}
		if e.removals.report != nil {
			e.queueRemoval(&effect)
		}
	}
}

// removals is the backlog of OnRemove. A goroutine runs while there is one.
type removals struct {
	report  func(key string, evicted bool)
	charged atomic.Int64
	mu      sync.Mutex
	backlog value.Effects
	running bool
}

// OnRemove comes before Start, and sets the function that hears of expiries and
// evictions after it, in order.
func (e *Engine) OnRemove(f func(key string, evicted bool)) { e.recovery.onRemove = f }

func (e *Engine) queueRemoval(effect *value.Effect) {
	r := &e.removals
	r.mu.Lock()
	defer r.mu.Unlock()
	r.backlog = effect.Append(r.backlog)
	if e.chargeBacklog(); !r.running {
		r.running = true
		go e.reportRemovals()
	}
}

// chargeBacklog needs the backlog's lock. As much as the reserve is free, so that
// a callback that is a moment behind costs no keys.
func (e *Engine) chargeBacklog() {
	if b := e.bound; b != nil {
		n := max(int64(len(e.removals.backlog))-b.reserve(), 0)
		n -= e.removals.charged.Swap(n)
		b.commit(&growth{weight: weight{n, n}})
	}
}

// nextRemoval takes one from the backlog, or else lets the goroutine end.
func (e *Engine) nextRemoval() (effect value.Effect, ok bool) {
	r := &e.removals
	r.mu.Lock()
	defer r.mu.Unlock()
	n := effect.Read(r.backlog)
	if n == 0 || e.closed.Load() {
		r.backlog, r.running = nil, false
		return effect, false
	}
	r.backlog = r.backlog[n:]
	e.chargeBacklog()
	return effect, true
}

func (e *Engine) reportRemovals() {
	finished := false
	defer func() { // after a panic or runtime.Goexit, the rest are still reported
		if problem := recover(); problem != nil {
			slog.Error("keyspace: OnRemove panicked", "panic", problem, "stack", string(debug.Stack()))
		}
		if !finished {
			go e.reportRemovals()
		}
	}()
	for effect, ok := e.nextRemoval(); ok; effect, ok = e.nextRemoval() {
		e.removals.report(strings.Clone(effect.Name), effect.Verb == value.Evicted)
	}
	finished = true
}
