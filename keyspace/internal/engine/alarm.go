package engine

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"weak"
)

// sweepInterval is the least time between two sweeps.
const sweepInterval = 10 * time.Millisecond

// alarm starts the sweep.
type alarm struct {
	mu        sync.Mutex
	at        atomic.Int64 // no later than any deadline: the one that it waits for, never, or held
	timer     *time.Timer
	simulated bool // whether timer is
}

// held keeps the alarm from being set: in recovery, during a sweep and after Close.
const held = math.MinInt64

func (e *Engine) schedule(deadline int64) {
	a := &e.alarm
	if at := a.at.Load(); deadline >= at && at != held { // a held one may be just about to be set
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if deadline < a.at.Load() {
		e.setAlarm(deadline, 0)
	}
}

// setAlarm needs the alarm's lock.
func (e *Engine) setAlarm(deadline int64, least time.Duration) {
	a := &e.alarm
	if a.at.Store(deadline); deadline == never {
		return
	}
	wait := max(e.clock.sleepFor(deadline+1), least)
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
	for e.sweep() {
		runtime.Gosched()
	}
	e.resetAlarm()
}

// resetAlarm ends a hold.
func (e *Engine) resetAlarm() {
	e.alarm.mu.Lock()
	defer e.alarm.mu.Unlock()
	earliest := int64(never)
	for i := range e.shards {
		earliest = min(earliest, e.shards[i].earliest.Load())
	}
	if !e.closed.Load() {
		e.setAlarm(earliest, sweepInterval)
	}
}
