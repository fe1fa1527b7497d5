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
	wallOrigin atomic.Int64 // origin in Unix nanoseconds, by today's wall clock
	freshUntil atomic.Int64 // since origin
}

func (c *clock) start() {
	c.origin = time.Now()
	c.wallOrigin.Store(c.origin.UnixNano())
}

// simulated reports whether the clock is testing/synctest's, whose times have
// no monotonic reading for Round to strip.
func (c *clock) simulated() bool { return c.origin == c.origin.Round(0) } //nolint:staticcheck // Equal ignores that reading

// micros returns the time in Unix microseconds.
func (c *clock) micros() int64 {
	elapsed := time.Since(c.origin)
	if int64(elapsed) < c.freshUntil.Load() {
		return (c.wallOrigin.Load() + int64(elapsed)) / 1000
	}
	now := time.Now()
	// A pause between time.Now's two readings would falsify their difference.
	if since := now.Sub(c.origin); since-elapsed < 2*time.Microsecond {
		c.wallOrigin.Store(now.UnixNano() - int64(since))
		c.freshUntil.Store(int64(since + time.Millisecond))
	}
	return now.UnixMicro()
}

func (c *clock) millis() int64 { return c.micros() / 1000 }
