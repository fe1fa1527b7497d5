package keyspace

import (
	"cmp"
	"fmt"
	"math"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/list"
)

// Allowance is a rate limit's answer to one call.
type Allowance struct {
	Allowed    bool
	Remaining  int           // how many more events would be allowed now
	RetryAfter time.Duration // if refused, how long until the same call would be allowed
}

// RateOptions are the options of [Commands.SlidingWindowWith] and [Commands.LeakyBucketWith].
type RateOptions struct {
	// Cost is how many events the call counts as, all or none; 0 means 1. One
	// above the limit could never be allowed, so it is [ErrOutOfRange].
	Cost int
}

// Rate limits count in Unix microseconds. These bounds keep the sums exact even
// in a server's scripts, whose numbers are floats.
const (
	maxLimitSpan = 100 * 365 * 24 * time.Hour
	maxLimitTime = 1 << 53
)

// maxWindowCost bounds what one call adds to a sliding window's list.
const maxWindowCost = 1 << 16

// checkRate validates a limit of n events that spans periods times period.
func checkRate(key string, n, periods int, period time.Duration, cost, maxCost int) error {
	switch err := badArgument(key, atLeast("limit", n, 1), positive(period), atLeast("Cost", cost, 0)); {
	case err != nil:
		return err
	case max(period, time.Microsecond) > maxLimitSpan/time.Duration(periods):
		return badArgument(key, fmt.Errorf("%w: the limit spans over 100 years", ErrInvalidTTL))
	case cost > maxCost:
		return badArgument(key, fmt.Errorf("a Cost of %d is %w: it must be at most %d", cost, ErrOutOfRange, maxCost))
	}
	return nil
}

func micros(d time.Duration) int64 { return (d + time.Microsecond - 1).Microseconds() }

// allowance is the answer to a call that must wait so many microseconds, or not if that is not positive.
func allowance(remaining int, wait int64) Allowance {
	return Allowance{Allowed: wait <= 0, Remaining: max(remaining, 0), RetryAfter: time.Duration(max(wait, 0)) * time.Microsecond}
}

// limitTime parses a stored number of microseconds.
func limitTime(text string, least int64) (int64, error) {
	if t, ok := number.ParseInt(text); ok && t >= least && t <= maxLimitTime {
		return t, nil
	}
	return 0, ErrNotInteger
}

// SlidingWindow allows an event if fewer than limit were allowed in the window
// that ends now. It is exact, and refused events do not count. key is a list of
// their times, which expires window after the last. A new limit or window applies
// at once, to the events that key still holds.
//
// Cost: O(log n), amortized, and memory for limit times. Redis: a script.
func (c *Commands) SlidingWindow(key string, limit int, window time.Duration) (Allowance, error) {
	return c.SlidingWindowWith(key, limit, window, RateOptions{})
}

// SlidingWindowWith is [Commands.SlidingWindow] with options. It keeps a time for
// each event, so Cost may be at most 65,536. To limit bytes, use a leaky bucket.
//
// Cost: O(log n + Cost), amortized. Redis: a script.
func (c *Commands) SlidingWindowWith(key string, limit int, window time.Duration, opts RateOptions) (Allowance, error) {
	if err := checkRate(key, limit, 1, window, opts.Cost, min(limit, maxWindowCost)); err != nil {
		return Allowance{}, err
	}
	span, cost := micros(window), max(opts.Cost, 1)
	return write(c, key, func(k *engine.Key) (Allowance, error) {
		now := k.NowMicro()
		last := now
		a, err := editKey(k, create, func(l *value.List, j *value.Journal) (a Allowance, err error) {
			timeAt := func(i int) int64 {
				text, _ := l.At(i)
				t, bad := limitTime(text, 0)
				err = cmp.Or(err, bad)
				return t
			}
			n := l.Len()
			if n > 0 {
				last = timeAt(n - 1)
			}
			stale := sort.Search(n, func(i int) bool { return timeAt(i)+span > now })
			room := limit - (n - stale)
			if room < cost {
				a = allowance(room, timeAt(stale+cost-room-1)+span-now)
			}
			if room < cost || err != nil {
				return a, err
			}
			last = max(now, last) // the times stay in order even if the clock steps back
			l.Drop(j, list.Front, stale)
			for text := strconv.FormatInt(last, 10); cost > 0; cost, room = cost-1, room-1 {
				l.Push(j, list.Back, text)
			}
			return allowance(room, 0), nil
		})
		if err == nil { // after a refusal too, which may be the first call with this window
			k.SetDeadline((last + span) / 1000)
		}
		return a, err
	})
}

// LeakyBucket allows burst events at once, and then one each interval, by the
// generic cell rate algorithm (GCRA). Refused events do not count. key is a short
// string, and expires when the bucket is empty. A new burst or interval applies
// at once, to as many of the events in the bucket as fit.
//
// Cost: O(1). Redis: a script.
func (c *Commands) LeakyBucket(key string, burst int, interval time.Duration) (Allowance, error) {
	return c.LeakyBucketWith(key, burst, interval, RateOptions{})
}

// LeakyBucketWith is [Commands.LeakyBucket] with options.
//
// Cost: O(1). Redis: a script.
func (c *Commands) LeakyBucketWith(key string, burst int, interval time.Duration, opts RateOptions) (Allowance, error) {
	if err := checkRate(key, burst, burst, interval, opts.Cost, burst); err != nil {
		return Allowance{}, err
	}
	step := micros(interval)
	capacity, cost := int64(burst)*step, int64(max(opts.Cost, 1))*step
	return write(c, key, func(k *engine.Key) (Allowance, error) {
		old, err := bucketAt(k, step)
		if err != nil {
			return Allowance{}, err
		}
		now := k.NowMicro()
		level := max(old.emptyAt, now) - now // how long it needs to drain
		if old.step != step {
			level = int64(min(float64(level)/float64(old.step)*float64(step), maxLimitTime))
		}
		level = min(level, capacity)
		wait := level + cost - capacity
		if wait <= 0 {
			level += cost
		}
		if b := (bucket{now + level, step}); b != old {
			err = k.PutText(b.String(), b.emptyAt/1000)
		}
		return allowance(int((capacity-level)/step), wait), err
	})
}

// A bucket is stored as its two numbers, with a space between. The first alone
// is read as having the caller's step.
type bucket struct {
	emptyAt int64
	step    int64 // what one event adds to that
}

func (b bucket) String() string {
	text := append(strconv.AppendInt(make([]byte, 0, 40), b.emptyAt, 10), ' ')
	return string(strconv.AppendInt(text, b.step, 10))
}

func bucketAt(k *engine.Key, step int64) (b bucket, err error) {
	e, err := k.Lookup(value.StringKind)
	if err != nil {
		return b, err
	}
	emptyAt, ownStep, hasStep := strings.Cut(decimalIn(e), " ")
	if b.emptyAt, err = limitTime(emptyAt, math.MinInt64); err != nil || !hasStep {
		return bucket{b.emptyAt, step}, err
	}
	b.step, err = limitTime(ownStep, 1)
	return b, err
}
