package keyspace

import (
	"math"
	"time"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// IncrBy adds n to the integer at key, which starts from 0, and returns the
// sum. It fails with [ErrNotInteger] or [ErrOverflow]. The deadline stays.
//
// Cost: O(1). Redis: INCRBY.
func (c *Commands) IncrBy(key string, n int64) (int64, error) {
	return c.IncrByWith(key, n, IncrOptions{})
}

// Incr is [Commands.IncrBy] with 1.
//
// Cost: O(1). Redis: INCR.
func (c *Commands) Incr(key string) (int64, error) { return c.IncrBy(key, 1) }

// Decr is [Commands.IncrBy] with -1.
//
// Cost: O(1). Redis: DECR.
func (c *Commands) Decr(key string) (int64, error) { return c.IncrBy(key, -1) }

// DecrBy is [Commands.IncrBy] with -n.
//
// Cost: O(1). Redis: DECRBY.
func (c *Commands) DecrBy(key string, n int64) (int64, error) {
	if n == math.MinInt64 {
		return 0, badArgument(key, ErrOverflow)
	}
	return c.IncrBy(key, -n)
}

// IncrOptions are the options of [Commands.IncrByWith].
type IncrOptions struct {
	// TTLIfNew is the TTL of a key that the increment creates. A key that
	// exists keeps its deadline, which makes a fixed-window rate limit.
	TTLIfNew time.Duration
}

// IncrByWith is [Commands.IncrBy] with options.
//
// Cost: O(1). Redis: a script.
func (c *Commands) IncrByWith(key string, n int64, opts IncrOptions) (int64, error) {
	if opts.TTLIfNew < 0 {
		return 0, badArgument(key, positive(opts.TTLIfNew))
	}
	return write(c, key, func(k *engine.Key) (int64, error) {
		old, exists, err := integerAt(k)
		if err != nil {
			return 0, err
		}
		if !exists && opts.TTLIfNew > 0 {
			return n, k.PutCounter(n, k.Now()+after(opts.TTLIfNew).millis)
		}
		sum, err := number.Add(old, n)
		if err != nil {
			return 0, err
		}
		return sum, k.PutCounter(sum, k.Entry().Deadline())
	})
}

func integerAt(k *engine.Key) (n int64, exists bool, err error) {
	e, err := k.Lookup(value.StringKind)
	if e == nil {
		return 0, false, err
	}
	if e.Form == value.CounterForm {
		return e.Counter(), true, nil
	}
	n, err = value.StringOf(e.Value()).Int()
	return n, true, err
}

// IncrByFloat adds delta to the number at key, which starts from 0, and returns
// the sum. It adds decimals as Redis does, so 0.1 and 0.2 make "0.3". It fails
// with [ErrNotFloat], [ErrNaN] or [ErrOverflow]. The deadline stays.
//
// Cost: O(1). Redis: INCRBYFLOAT.
func (c *Commands) IncrByFloat(key string, delta float64) (float64, error) {
	return write(c, key, func(k *engine.Key) (float64, error) {
		e, err := k.Lookup(value.StringKind)
		if err != nil {
			return 0, err
		}
		text, sum, err := number.AddDecimal(decimalIn(e), delta)
		if err != nil {
			return 0, err
		}
		return sum, k.PutText(text, e.Deadline())
	})
}

// decimalIn returns as much of a string as could be a number, or "0" for a missing key.
// It holds until the key is written.
func decimalIn(e *engine.Entry) string {
	if e == nil {
		return "0"
	}
	s := value.StringOf(e.Value())
	if s.Len() <= number.MaxDecimalLen {
		return s.Peek()
	}
	return s.Slice(0, number.MaxDecimalLen+1)
}
