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
	skew       atomic.Int64 // microseconds ahead of the wall clock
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

// SetClock steps the Engine's clock to now, and leaves its timers as they are.
func (e *Engine) SetClock(now time.Time) {
	e.clock.skew.Store(now.UnixMicro() - time.Now().UnixMicro())
}

// micros returns the time in Unix microseconds.
func (c *clock) micros() int64 {
	elapsed := time.Since(c.origin)
	if int64(elapsed) < c.freshUntil.Load() {
		return (c.wallOrigin.Load()+int64(elapsed))/1000 + c.skew.Load()
	}
	now := time.Now()
	// A pause between time.Now's two readings would falsify their difference.
	if since := now.Sub(c.origin); since-elapsed < 2*time.Microsecond {
		c.wallOrigin.Store(now.UnixNano() - int64(since))
		c.freshUntil.Store(int64(since + time.Millisecond))
	}
	return now.UnixMicro() + c.skew.Load()
}

func (c *clock) millis() int64 { return c.micros() / 1000 }

// longestSleep bounds a timer, which does not notice a step of the wall clock
// such as follows a suspend.
const longestSleep = 200 * time.Millisecond

// sleepFor returns how long to sleep towards a time in Unix milliseconds.
func (c *clock) sleepFor(millis int64) time.Duration {
	longest := longestSleep
	if simulated() { // which never steps, and may run for years
		longest = 365 * 24 * time.Hour
	}
	now := c.micros()
	return time.Duration(min(max(millis, 0), now/1000+longest.Milliseconds())*1000-now) * time.Microsecond
}
