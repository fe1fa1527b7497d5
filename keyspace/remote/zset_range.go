package remote

import (
	"strconv"

	"github.com/cinnabar/cinnabar/keyspace"
)

// scoreRange adds the bounds of in, the upper one first if rev.
func (r *request) scoreRange(in keyspace.ScoreRange, rev bool) *request {
	bound := func(score float64, exclude bool) string {
		return choose(exclude, "(", "") + strconv.FormatFloat(score, 'g', -1, 64)
	}
	r.check1(dry.ZCount(r.keys[len(r.keys)-1], in))
	return r.bounds(choose(in.NoMin, "-inf", bound(in.Min, in.ExcludeMin)), choose(in.NoMax, "+inf", bound(in.Max, in.ExcludeMax)), rev)
}

// lexRange is scoreRange for members.
func (r *request) lexRange(in keyspace.LexRange, rev bool) *request {
	bound := func(member string, exclude bool) string { return choose(exclude, "(", "[") + member }
	return r.bounds(choose(in.NoMin, "-", bound(in.Min, in.ExcludeMin)), choose(in.NoMax, "+", bound(in.Max, in.ExcludeMax)), rev)
}

func (r *request) bounds(lower, upper string, rev bool) *request {
	if rev {
		return r.arg(upper, lower, "rev")
	}
	return r.arg(lower, upper)
}

func (r *request) byScore(in keyspace.ScoreRange, opts keyspace.ZRangeOptions) *request {
	return r.scoreRange(in, opts.Rev).arg("byscore").limit(opts.Limit)
}

func (r *request) byLex(in keyspace.LexRange, opts keyspace.ZRangeOptions) *request {
	return r.lexRange(in, opts.Rev).arg("bylex").limit(opts.Limit)
}

func (r *request) limit(limit *keyspace.Limit) *request {
	switch {
	case limit == nil:
		return r
	case limit.Offset < 0: // what a server makes of it depends on the set's size
		return r.arg("limit", 0, 0)
	}
	return r.arg("limit", limit.Offset, limit.Count)
}

// ZRange is [keyspace.Commands.ZRange].
func (c *Client) ZRange(key string, start, stop int) ([]keyspace.Z, error) {
	return c.read("zrange", key).arg(start, stop, "withscores").members()
}

// ZRevRange is [keyspace.Commands.ZRevRange].
func (c *Client) ZRevRange(key string, start, stop int) ([]keyspace.Z, error) {
	return c.read("zrange", key).arg(start, stop, "rev", "withscores").members()
}

// ZRangeByScore is [keyspace.Commands.ZRangeByScore].
func (c *Client) ZRangeByScore(key string, in keyspace.ScoreRange) ([]keyspace.Z, error) {
	return c.ZRangeByScoreWith(key, in, keyspace.ZRangeOptions{})
}

// ZRangeByScoreWith is [keyspace.Commands.ZRangeByScoreWith].
func (c *Client) ZRangeByScoreWith(key string, in keyspace.ScoreRange, opts keyspace.ZRangeOptions) ([]keyspace.Z, error) {
	return c.read("zrange", key).byScore(in, opts).arg("withscores").members()
}

// ZRangeByLex is [keyspace.Commands.ZRangeByLex].
func (c *Client) ZRangeByLex(key string, in keyspace.LexRange) ([]keyspace.Z, error) {
	return c.ZRangeByLexWith(key, in, keyspace.ZRangeOptions{})
}

// rangeWithScores stands in for WITHSCORES, which BYLEX does not take.
var rangeWithScores = readScript(`
local reply = {}
for i, member in ipairs(redis.call('zrange', KEYS[1], unpack(ARGV))) do
	reply[2*i - 1], reply[2*i] = member, redis.call('zscore', KEYS[1], member)
end
return reply`)

// ZRangeByLexWith is [keyspace.Commands.ZRangeByLexWith].
func (c *Client) ZRangeByLexWith(key string, in keyspace.LexRange, opts keyspace.ZRangeOptions) ([]keyspace.Z, error) {
	return c.eval(rangeWithScores, key).byLex(in, opts).members()
}

// ZCount is [keyspace.Commands.ZCount].
func (c *Client) ZCount(key string, in keyspace.ScoreRange) (int, error) {
	return c.read("zcount", key).scoreRange(in, false).int()
}

// ZLexCount is [keyspace.Commands.ZLexCount].
func (c *Client) ZLexCount(key string, in keyspace.LexRange) (int, error) {
	return c.read("zlexcount", key).lexRange(in, false).int()
}

// ZRemRangeByRank is [keyspace.Commands.ZRemRangeByRank].
func (c *Client) ZRemRangeByRank(key string, start, stop int) (removed int, err error) {
	return c.write("zremrangebyrank", key).arg(start, stop).int()
}

// ZRemRangeByScore is [keyspace.Commands.ZRemRangeByScore].
func (c *Client) ZRemRangeByScore(key string, in keyspace.ScoreRange) (removed int, err error) {
	return c.write("zremrangebyscore", key).scoreRange(in, false).int()
}

// ZRemRangeByLex is [keyspace.Commands.ZRemRangeByLex].
func (c *Client) ZRemRangeByLex(key string, in keyspace.LexRange) (removed int, err error) {
	return c.write("zremrangebylex", key).lexRange(in, false).int()
}

// ZRangeStore is [keyspace.Commands.ZRangeStore].
func (c *Client) ZRangeStore(dst, src string, start, stop int) (int, error) {
	return c.write("zrangestore", dst, src).arg(start, stop).int()
}

// ZRevRangeStore is [keyspace.Commands.ZRevRangeStore].
func (c *Client) ZRevRangeStore(dst, src string, start, stop int) (int, error) {
	return c.write("zrangestore", dst, src).arg(start, stop, "rev").int()
}

// ZRangeStoreByScore is [keyspace.Commands.ZRangeStoreByScore].
func (c *Client) ZRangeStoreByScore(dst, src string, in keyspace.ScoreRange, opts keyspace.ZRangeOptions) (int, error) {
	return c.write("zrangestore", dst, src).byScore(in, opts).int()
}

// ZRangeStoreByLex is [keyspace.Commands.ZRangeStoreByLex].
func (c *Client) ZRangeStoreByLex(dst, src string, in keyspace.LexRange, opts keyspace.ZRangeOptions) (int, error) {
	return c.write("zrangestore", dst, src).byLex(in, opts).int()
}
