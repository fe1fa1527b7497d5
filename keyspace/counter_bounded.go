package keyspace

import (
	"math"
	"time"

	"github.com/cinnabar/cinnabar/internal/number"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// IncrExOptions are the options of [Commands.IncrEx] and [Commands.IncrExFloat].
// Set at most one of TTL, Deadline and Persist; with none, the deadline stays.
type IncrExOptions[N int64 | float64] struct {
	Min, Max *N   // the bounds of the sum, inclusive; nil for those of N
	Saturate bool // store the bound that a sum passes, instead of refusing it

	TTL      time.Duration // expire after this long
	Deadline time.Time     // expire then; a time in the past deletes the key
	Persist  bool          // never expire
	IfNoTTL  bool          // apply TTL or Deadline only to a key that has none; Redis's ENX
}

// A boundedIncr is IncrExOptions, checked.
type boundedIncr[N int64 | float64] struct {
	min, max N
	expiry   expiry
	ifNoTTL  bool
}

func (o IncrExOptions[N]) check(lowest, highest N) (b boundedIncr[N], err error) {
	b = boundedIncr[N]{min: lowest, max: highest, ifNoTTL: o.IfNoTTL}
	if o.Min != nil {
		b.min = *o.Min
	}
	if o.Max != nil {
		b.max = *o.Max
	}
	switch {
	case number.IsNaN(b.min) || number.IsNaN(b.max):
		return b, ErrNaN
	case b.min > b.max:
		return b, invalidOptions("Min is above Max")
	case o.IfNoTTL && o.TTL == 0 && o.Deadline.IsZero():
		return b, invalidOptions("IfNoTTL needs a TTL or a Deadline")
	}
	b.expiry, err = GetExOptions{o.TTL, o.Deadline, o.Persist}.expiry(maxKeyDeadline)
	return b, err
}

func (b boundedIncr[N]) clamp(n N) N { return min(max(n, b.min), b.max) }

// expire gives its new deadline to a key that has been incremented.
func (b boundedIncr[N]) expire(k *engine.Key) { b.expiry.applyTo(k, ExpireOptions{NX: b.ifNoTTL}) }

// IncrEx is [Commands.IncrBy] within bounds, and can set the deadline. It returns
// the integer that key now holds, and how much was added. A sum out of bounds is
// no error: it changes nothing, not even the deadline, and adds 0.
//
// Cost: O(1). Redis: INCREX.
func (c *Commands) IncrEx(key string, n int64, opts IncrExOptions[int64]) (sum, added int64, err error) {
	b, err := opts.check(math.MinInt64, math.MaxInt64)
	if err != nil {
		return 0, 0, badArgument(key, err)
	}
	r, err := write(c, key, func(k *engine.Key) (r [2]int64, err error) {
		old, _, err := integerAt(k)
		if err != nil {
			return r, err
		}
		sum, overflow := number.Add(old, n)
		if overflow != nil {
			sum = math.MaxInt64 ^ n>>63 // the limit on n's side
		}
		if !opts.Saturate && (overflow != nil || sum != b.clamp(sum)) {
			return [2]int64{old, 0}, nil
		}
		sum = b.clamp(sum)
		if (sum-old < 0) != (sum < old) {
			return r, ErrOverflow
		}
		if err = k.PutCounter(sum, k.Entry().Deadline()); err == nil {
			b.expire(k)
		}
		return [2]int64{sum, sum - old}, err
	})
	return r[0], r[1], err
}

// IncrExFloat is [Commands.IncrEx] with the arithmetic of [Commands.IncrByFloat].
//
// Cost: O(1). Redis: INCREX with BYFLOAT.
func (c *Commands) IncrExFloat(key string, delta float64, opts IncrExOptions[float64]) (sum, added float64, err error) {
	b, err := opts.check(-math.MaxFloat64, math.MaxFloat64)
	if err != nil {
		return 0, 0, badArgument(key, err)
	}
	if math.IsNaN(delta) {
		return 0, 0, badArgument(key, ErrNaN)
	} else if math.IsInf(delta, 0) || math.IsInf(b.clamp(0), 0) {
		return 0, 0, badArgument(key, ErrOverflow)
	}
	r, err := write(c, key, func(k *engine.Key) (r [2]float64, err error) {
		e, err := k.Lookup(value.StringKind)
		if err != nil {
			return r, err
		}
		old := decimalIn(e)
		text, sum, err := number.AddDecimal(old, delta)
		if r = [2]float64{sum, delta}; err == nil && sum != b.clamp(sum) {
			if !opts.Saturate {
				_, sum, err = number.AddDecimal(old, 0)
				return [2]float64{sum, 0}, err
			}
			text, r, err = saturateDecimal(old, b.clamp(sum))
		}
		if err != nil {
			return r, err
		}
		if err = k.PutText(text, e.Deadline()); err == nil {
			b.expire(k)
		}
		return r, err
	})
	return r[0], r[1], err
}

// saturateDecimal returns the text of bound, and its value and its distance from old.
func saturateDecimal(old string, bound float64) (text string, r [2]float64, err error) {
	_, back, err := number.AddDecimal(old, -bound)
	if err != nil {
		return "", r, err
	}
	text, bound, err = number.AddDecimal("0", bound)
	return text, [2]float64{bound, 0 - back}, err
}
