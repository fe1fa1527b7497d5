package remote

import (
	"math"
	"strconv"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// IncrBy is [keyspace.Commands.IncrBy].
func (c *Client) IncrBy(key string, n int64) (int64, error) {
	return c.write("incrby", key).arg(n).int64()
}

// Incr is [keyspace.Commands.Incr].
func (c *Client) Incr(key string) (int64, error) { return c.write("incr", key).int64() }

// Decr is [keyspace.Commands.Decr].
func (c *Client) Decr(key string) (int64, error) { return c.write("decr", key).int64() }

// DecrBy is [keyspace.Commands.DecrBy].
func (c *Client) DecrBy(key string, n int64) (int64, error) {
	return c.write("decrby", key).arg(n).check1(dry.DecrBy(key, n)).int64()
}

var incrWithTTL = writeScript(`
if not redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) then
	redis.call('incrby', KEYS[1], ARGV[1])
end
return redis.call('get', KEYS[1])`)

// IncrByWith is [keyspace.Commands.IncrByWith].
func (c *Client) IncrByWith(key string, n int64, opts keyspace.IncrOptions) (int64, error) {
	if opts.TTLIfNew == 0 {
		return c.IncrBy(key, n)
	}
	return c.eval(incrWithTTL, key).arg(n, roundUp(opts.TTLIfNew, time.Millisecond)).
		check1(dry.IncrByWith(key, n, opts)).int64()
}

// IncrByFloat is [keyspace.Commands.IncrByFloat].
func (c *Client) IncrByFloat(key string, delta float64) (float64, error) {
	if mayOverflow(delta) {
		return emulate(c.Update, []string{key}, func(tx *keyspace.Tx) (float64, error) { return tx.IncrByFloat(key, delta) })
	}
	return c.write("incrbyfloat", key).arg(delta).sum()
}

// mayOverflow reports whether delta can carry a float64 out of range. A server
// adds in a wider type, and would store such a sum.
func mayOverflow(delta float64) bool { return math.IsNaN(delta) || math.Abs(delta) > 1e290 }

func (r *request) sum() (float64, error) {
	text, _, err := r.text()
	if err != nil {
		return 0, err
	}
	sum, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, r.named(keyspace.ErrOverflow)
	}
	return sum, nil
}
