package remote

import (
	"errors"
	"math"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

func toField(name, val string) keyspace.Field { return keyspace.Field{Name: name, Value: val} }

func (r *request) fields(fields []keyspace.Field) *request {
	for _, field := range fields {
		r.arg(field.Name, field.Value)
	}
	return r.needs(len(fields), "hlen")
}

func (r *request) names(names []string) *request { return r.each(names).needs(len(names), "hlen") }

func (r *request) countedNames(names []string) *request {
	return r.arg("fields", len(names)).names(names)
}

// HSet is [keyspace.Commands.HSet].
func (c *Client) HSet(key string, fields ...keyspace.Field) (added int, err error) {
	return c.write("hset", key).fields(fields).int()
}

// HSetNX is [keyspace.Commands.HSetNX].
func (c *Client) HSetNX(key, name, val string) (bool, error) {
	return c.write("hsetnx", key).arg(name, val).bool()
}

// HGet is [keyspace.Commands.HGet].
func (c *Client) HGet(key, name string) (val string, ok bool, err error) {
	return c.read("hget", key).arg(name).text()
}

// HMGet is [keyspace.Commands.HMGet].
func (c *Client) HMGet(key string, names ...string) ([]keyspace.Maybe[string], error) {
	return c.read("hmget", key).names(names).maybeTexts()
}

// HExists is [keyspace.Commands.HExists].
func (c *Client) HExists(key, name string) (bool, error) {
	return c.read("hexists", key).arg(name).bool()
}

// HStrLen is [keyspace.Commands.HStrLen].
func (c *Client) HStrLen(key, name string) (int, error) {
	return c.read("hstrlen", key).arg(name).int()
}

// HLen is [keyspace.Commands.HLen], but counts expired fields until the server
// reclaims them.
func (c *Client) HLen(key string) (int, error) { return c.read("hlen", key).int() }

// HGetAll is [keyspace.Commands.HGetAll].
func (c *Client) HGetAll(key string) (fields []keyspace.Field, err error) {
	hash, err := value(c.read("hgetall", key), redis.NewMapStringStringCmd)
	fields = slices.Grow(fields, len(hash))
	for name, val := range hash {
		fields = append(fields, toField(name, val))
	}
	return fields, err
}

// HKeys is [keyspace.Commands.HKeys].
func (c *Client) HKeys(key string) ([]string, error) { return c.read("hkeys", key).texts() }

// HVals is [keyspace.Commands.HVals].
func (c *Client) HVals(key string) ([]string, error) { return c.read("hvals", key).texts() }

// HDel is [keyspace.Commands.HDel].
func (c *Client) HDel(key string, names ...string) (removed int, err error) {
	return c.write("hdel", key).names(names).int()
}

// HGetDel is [keyspace.Commands.HGetDel].
func (c *Client) HGetDel(key string, names ...string) ([]keyspace.Maybe[string], error) {
	values, err := c.write("hgetdel", key).countedNames(names).maybeTexts()
	if errors.Is(err, errors.ErrUnsupported) {
		return c.eval(getAndDelete, key).each(names).maybeTexts()
	}
	return values, err
}

// getAndDelete is HGETDEL for servers that lack it.
var getAndDelete = writeScript(`
local values, left = {}, redis.call('hlen', KEYS[1])
for i, name in ipairs(ARGV) do
	values[i] = left > 0 and redis.call('hget', KEYS[1], name)
	if values[i] then left = left - redis.call('hdel', KEYS[1], name) end
end
return values`)

// HIncrBy is [keyspace.Commands.HIncrBy].
func (c *Client) HIncrBy(key, name string, n int64) (int64, error) {
	return c.write("hincrby", key).arg(name, n).int64()
}

// HIncrByFloat is [keyspace.Commands.HIncrByFloat].
func (c *Client) HIncrByFloat(key, name string, delta float64) (float64, error) {
	r := c.write("hincrbyfloat", key).arg(name, delta).check1(dry.HIncrByFloat(key, name, delta))
	if r.err == nil && mayOverflow(delta) {
		return emulate(c.Update, r.keys, func(tx *keyspace.Tx) (float64, error) { return tx.HIncrByFloat(key, name, delta) })
	}
	return r.sum()
}

// HRandField is [keyspace.Commands.HRandField].
func (c *Client) HRandField(key string) (field keyspace.Field, ok bool, err error) {
	return first(c.HRandFieldCount(key, 1))
}

// maxPairs is the largest count that servers take for a random draw of pairs.
const maxPairs = math.MaxInt / 2

// HRandFieldCount is [keyspace.Commands.HRandFieldCount].
func (c *Client) HRandFieldCount(key string, count int) ([]keyspace.Field, error) {
	r := c.read("hrandfield", key).arg(min(count, maxPairs), "withvalues").check1(dry.HRandFieldCount(key, count))
	return values(r, redis.NewKeyValueSliceCmd, func(f redis.KeyValue) keyspace.Field { return toField(f.Key, f.Value) })
}
