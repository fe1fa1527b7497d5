package remote

import (
	"errors"
	"math"

	"github.com/cinnabar/cinnabar/keyspace"
)

// IncrEx is [keyspace.Commands.IncrEx]. On a server that lacks the command, it
// runs as a [Client.Update].
func (c *Client) IncrEx(key string, n int64, opts keyspace.IncrExOptions[int64]) (sum, added int64, err error) {
	reply, err := incrEx(c, key, "byint", n, opts).check2(dry.IncrEx(key, n, opts)).array()
	if errors.Is(err, errors.ErrUnsupported) {
		return emulateIncrEx(c, key, func(tx *keyspace.Tx) (int64, int64, error) { return tx.IncrEx(key, n, opts) })
	}
	return at[int64](reply, 0), at[int64](reply, 1), err
}

// IncrExFloat is [keyspace.Commands.IncrExFloat], in the manner of [Client.IncrEx].
func (c *Client) IncrExFloat(key string, delta float64, opts keyspace.IncrExOptions[float64]) (sum, added float64, err error) {
	isVast := func(bound *float64) bool { return bound != nil && !math.IsInf(*bound, 0) && mayOverflow(*bound) }
	r := incrEx(c, key, "byfloat", delta, opts).check2(dry.IncrExFloat(key, delta, opts))
	if r.err != nil || !mayOverflow(delta) && !isVast(opts.Min) && !isVast(opts.Max) {
		if reply, err := r.array(); err == nil {
			return toScore(at[any](reply, 0)), toScore(at[any](reply, 1)), nil
		} else if !errors.Is(err, errors.ErrUnsupported) {
			return 0, 0, err
		}
	}
	return emulateIncrEx(c, key, func(tx *keyspace.Tx) (float64, float64, error) { return tx.IncrExFloat(key, delta, opts) })
}

func incrEx[N int64 | float64](c *Client, key, by string, n N, opts keyspace.IncrExOptions[N]) *request {
	r := c.write("increx", key).arg(by, n).argIf(opts.Saturate, "saturate")
	if opts.Min != nil {
		r.arg("lbound", *opts.Min)
	}
	if opts.Max != nil {
		r.arg("ubound", *opts.Max)
	}
	return r.expiry(opts.TTL, opts.Deadline).argIf(opts.Persist, "persist").argIf(opts.IfNoTTL, "enx")
}

func emulateIncrEx[N any](c *Client, key string, incr func(*keyspace.Tx) (N, N, error)) (sum, added N, err error) {
	r, err := emulate(c.Update, []string{key}, func(tx *keyspace.Tx) (r [2]N, err error) {
		r[0], r[1], err = incr(tx)
		return r, err
	})
	return r[0], r[1], err
}
