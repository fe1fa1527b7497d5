package engine

import (
	"sync/atomic"
	"time"
)

// clock tells the wall time for half the price of time.Now, which reads both
// the wall and the monotonic clock. It reads the monotonic one and adds their
// difference, which it measures afresh every millisecond.
type clock struct {
	origin     time.Time
	skew       int64        // microseconds ahead of the wall clock
	wallOrigin atomic.Int64 // origin in Unix nanoseconds, by today's wall clock
	freshUntil atomic.Int64 // since origin
}

func (c *clock) start() {
	c.origin = time.Now()
	c.wallOrigin.Store(c.origin.UnixNano())
}

// simulated reports whether this goroutine runs under testing/synctest, whose
// times have no monotonic reading for Round to strip.
func simulated() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal ignores that reading
}

// SetClock makes the clock of an Engine that is not yet in use read now.
func (e *Engine) SetClock(now time.Time) { e.clock.skew = now.UnixMicro() - time.Now().UnixMicro() }

// micros returns the time in Unix microseconds.
func (c *clock) micros() int64 {
	elapsed := time.Since(c.origin)
	if int64(elapsed) < c.freshUntil.Load() {
		return (c.wallOrigin.Load()+int64(elapsed))/1000 + c.skew
	}
	now := time.Now()
	// A pause between time.Now's two readings would falsify their difference.
	if since := now.Sub(c.origin); since-elapsed < 2*time.Microsecond {
		c.wallOrigin.Store(now.UnixNano() - int64(since))
		c.freshUntil.Store(int64(since + time.Millisecond))
	}
	return now.UnixMicro() + c.skew
}

func (c *clock) millis() int64 { return c.micros() / 1000 }
