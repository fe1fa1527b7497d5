package keyspace

import (
	"fmt"
	"sort"
	"strconv"
	"time"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/list"
)

// Allowance is a rate limit's answer to one event.
type Allowance struct {
	Allowed    bool
	Remaining  int           // how many more would be allowed now
	RetryAfter time.Duration // if refused, how long until one would be allowed
}

// Rate limits count in Unix microseconds. These bounds keep the sums exact even
// in a server's scripts, whose numbers are floats.
const (
	maxLimitSpan = 100 * 365 * 24 * time.Hour
	maxLimitTime = 1 << 53
)

// checkRate validates a limit of n events that spans periods times period.
func checkRate(key string, n, periods int, period time.Duration) error {
	err := badArgument(key, atLeast("limit", n, 1), positive(period))
	if err == nil && max(period, time.Microsecond) > maxLimitSpan/time.Duration(periods) {
		return badArgument(key, fmt.Errorf("%w: the limit spans over 100 years", ErrInvalidTTL))
	}
	return err
}

func micros(d time.Duration) int64 { return (d + time.Microsecond - 1).Microseconds() }

func refused(waitMicros int64) Allowance {
	return Allowance{RetryAfter: time.Duration(waitMicros) * time.Microsecond}
}

// SlidingWindow allows an event if fewer than limit were allowed in the window
// that ends now. It is exact, and refused events do not count. key is a list of
// their times, which expires when it has been idle for window.
//
// Cost: O(log n), amortized, and memory for limit times. Redis: a script.
func (c *Commands) SlidingWindow(key string, limit int, window time.Duration) (Allowance, error) {
	if err := checkRate(key, limit, 1, window); err != nil {
		return Allowance{}, err
	}
	span := micros(window)
	return write(c, key, func(k *engine.Key) (Allowance, error) {
		now := k.NowMicro()
		latest := now
		a, err := editKey(k, create, func(l *value.List, j *value.Journal) (a Allowance, err error) {
			timeAt := func(i int) int64 {
				text, _ := l.At(i)
				t, ok := number.ParseInt(text)
				if !ok || t < 0 || t > maxLimitTime {
					err = ErrNotInteger
				}
				return t
			}
			n := l.Len()
			stale := sort.Search(n, func(i int) bool { return timeAt(i)+span > now })
			if n-stale >= limit {
				a = refused(timeAt(n-limit) + span - now)
				return a, err
			}
			if n > 0 { // the times stay in order even if the clock steps back
				latest = max(now, timeAt(n-1))
			}
			if err != nil {
				return a, err
			}
			l.Drop(j, list.Front, stale)
			l.Push(j, list.Back, strconv.FormatInt(latest, 10))
			return Allowance{Allowed: true, Remaining: limit - l.Len()}, nil
		})
		if a.Allowed && err == nil {
			k.SetDeadline((latest + span) / 1000)
		}
		return a, err
	})
}

// LeakyBucket allows burst events at once, and then one each interval, by the
// generic cell rate algorithm (GCRA). Refused events do not count. key is one
// integer, the time at which the bucket will be empty, and expires then.
//
// Cost: O(1). Redis: a script.
func (c *Commands) LeakyBucket(key string, burst int, interval time.Duration) (Allowance, error) {
	if err := checkRate(key, burst, burst, interval); err != nil {
		return Allowance{}, err
	}
	step := micros(interval)
	return write(c, key, func(k *engine.Key) (Allowance, error) {
		emptyAt, _, err := integerAt(k)
		if err != nil || emptyAt > maxLimitTime {
			return Allowance{}, badArgument(key, err, ErrNotInteger)
		}
		now := k.NowMicro()
		emptyAt = max(emptyAt, now) + step
		room := now + int64(burst)*step - emptyAt
		if room < 0 {
			return refused(-room), nil
		}
		return Allowance{Allowed: true, Remaining: int(room / step)}, k.PutCounter(emptyAt, emptyAt/1000)
	})
}
