package remote

import (
	"cmp"
	"errors"
	"math"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

func listEnd(end list.End) string { return choose(end == list.Front, "left", "right") }

func (c *Client) push(name, key string, values []string) (int, error) {
	if len(values) == 0 {
		return c.LLen(key)
	}
	return c.write(name, key).each(values).int()
}

// LPush is [keyspace.Commands.LPush].
func (c *Client) LPush(key string, values ...string) (length int, err error) {
	return c.push("lpush", key, values)
}

// RPush is [keyspace.Commands.RPush].
func (c *Client) RPush(key string, values ...string) (length int, err error) {
	return c.push("rpush", key, values)
}

// LPushX is [keyspace.Commands.LPushX].
func (c *Client) LPushX(key string, values ...string) (length int, err error) {
	return c.push("lpushx", key, values)
}

// RPushX is [keyspace.Commands.RPushX].
func (c *Client) RPushX(key string, values ...string) (length int, err error) {
	return c.push("rpushx", key, values)
}

var pushCapped = writeScript(`
local push, limit, refuse = ARGV[1], tonumber(ARGV[2]), ARGV[3] == '1'
local length = redis.call('llen', KEYS[1]) + #ARGV - 3
if length > limit and refuse then return redis.error_reply('FULL list') end
for i = 4, #ARGV do redis.call(push, KEYS[1], ARGV[i]) end
if length <= limit then return length end
if push == 'lpush' then
	redis.call('ltrim', KEYS[1], 0, limit - 1)
else
	redis.call('ltrim', KEYS[1], -limit, -1)
end
return limit`)

func (c *Client) pushCapped(name, key string, limit int, overflow list.Overflow, values []string) (int, error) {
	return c.eval(pushCapped, key).arg(name, limit, overflow == list.Refuse).each(values).
		check1(dry.LPushCapped(key, limit, overflow)).int()
}

// LPushCapped is [keyspace.Commands.LPushCapped].
func (c *Client) LPushCapped(key string, limit int, overflow list.Overflow, values ...string) (length int, err error) {
	return c.pushCapped("lpush", key, limit, overflow, values)
}

// RPushCapped is [keyspace.Commands.RPushCapped].
func (c *Client) RPushCapped(key string, limit int, overflow list.Overflow, values ...string) (length int, err error) {
	return c.pushCapped("rpush", key, limit, overflow, values)
}

// LLen is [keyspace.Commands.LLen].
func (c *Client) LLen(key string) (int, error) { return c.read("llen", key).int() }

// LIndex is [keyspace.Commands.LIndex].
func (c *Client) LIndex(key string, index int) (val string, ok bool, err error) {
	return c.read("lindex", key).arg(negatable(index)).text()
}

// LRange is [keyspace.Commands.LRange].
func (c *Client) LRange(key string, start, stop int) ([]string, error) {
	return c.read("lrange", key).arg(start, stop).texts()
}

// LSet is [keyspace.Commands.LSet].
func (c *Client) LSet(key string, index int, val string) error {
	index = min(max(index, math.MinInt32), math.MaxInt32) // a server would drop the higher bits

	return c.write("lset", key).arg(index, val).done()
}

// insert is LINSERT with the length even if the pivot is missing.
var insert = writeScript(`
return {redis.call('linsert', KEYS[1], unpack(ARGV)), redis.call('llen', KEYS[1])}`)

// LInsert is [keyspace.Commands.LInsert].
func (c *Client) LInsert(key string, side keyspace.Side, pivot, val string) (length int, inserted bool, err error) {
	reply, err := c.eval(insert, key).arg(choose(side == keyspace.Before, "before", "after"), pivot, val).
		check2(dry.LInsert(key, side, pivot, val)).array()
	return int(at[int64](reply, 1)), at[int64](reply, 0) > 0, err
}

// LRem is [keyspace.Commands.LRem].
func (c *Client) LRem(key string, count int, val string) (removed int, err error) {
	return c.write("lrem", key).arg(negatable(count), val).int()
}

// LTrim is [keyspace.Commands.LTrim].
func (c *Client) LTrim(key string, start, stop int) error {
	return c.write("ltrim", key).arg(start, stop).done()
}

// LPos is [keyspace.Commands.LPos].
func (c *Client) LPos(key, val string) (index int, ok bool, err error) {
	return c.read("lpos", key).arg(val).index()
}

// LPosWith is [keyspace.Commands.LPosWith].
func (c *Client) LPosWith(key, val string, opts keyspace.LPosOptions) (indexes []int, err error) {
	r := c.read("lpos", key).arg(val, "rank", negatable(cmp.Or(opts.Rank, 1)), "count", opts.Count, "maxlen", opts.MaxLen)
	return values(r.check1(dry.LPosWith(key, val, opts)), redis.NewIntSliceCmd, func(i int64) int { return int(i) })
}

// LPop is [keyspace.Commands.LPop].
func (c *Client) LPop(key string) (val string, ok bool, err error) {
	return c.write("lpop", key).text()
}

// RPop is [keyspace.Commands.RPop].
func (c *Client) RPop(key string) (val string, ok bool, err error) {
	return c.write("rpop", key).text()
}

// LPopCount is [keyspace.Commands.LPopCount].
func (c *Client) LPopCount(key string, count int) ([]string, error) {
	return c.write("lpop", key).arg(count).check1(dry.LPopCount(key, count)).texts()
}

// RPopCount is [keyspace.Commands.RPopCount].
func (c *Client) RPopCount(key string, count int) ([]string, error) {
	return c.write("rpop", key).arg(count).check1(dry.RPopCount(key, count)).texts()
}

// LMPop is [keyspace.Commands.LMPop].
func (c *Client) LMPop(end list.End, count int, keys ...string) (key string, values []string, err error) {
	cmd, _, err := send(c.write("lmpop").listPop(end, count, keys), redis.NewKeyValuesCmd)
	key, values = cmd.Val()
	return key, values, err
}

func (r *request) listPop(end list.End, count int, keys []string) *request {
	return r.countedKeys(keys).arg(listEnd(end), "count", count).check2(dry.LMPop(end, count, keys...))
}

// LMove is [keyspace.Commands.LMove].
func (c *Client) LMove(src, dst string, from, to list.End) (val string, ok bool, err error) {
	if val, ok, err = c.write("lmove").listMove(src, dst, from, to).text(); errors.Is(err, keyspace.ErrOutOfMemory) {
		return c.moveWhenFull(src, dst, from, to).text()
	}
	return val, ok, err
}

// moveWhenFull gets round a server that takes a move for growth.
var moveWhenFull = freeingScript(`return redis.call('lmove', KEYS[1], KEYS[2], ARGV[1], ARGV[2])`)

func (c *Client) moveWhenFull(src, dst string, from, to list.End) *request {
	return c.eval(moveWhenFull, src, dst).arg(listEnd(from), listEnd(to))
}

func (r *request) listMove(src, dst string, from, to list.End) *request {
	return r.key(src, dst).arg(listEnd(from), listEnd(to)).check2(dry.LMove(src, dst, from, to))
}
