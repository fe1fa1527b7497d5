package remote

import (
	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

func (c *Client) zadd(key string, opts keyspace.ZAddOptions) *request {
	return c.write("zadd", key).conditions(keyspace.ExpireOptions{NX: opts.NX, XX: opts.XX, GT: opts.GT, LT: opts.LT}).
		argIf(opts.CH, "ch")
}

// ZAdd is [keyspace.Commands.ZAdd].
func (c *Client) ZAdd(key string, members ...keyspace.Z) (added int, err error) {
	return c.ZAddWith(key, keyspace.ZAddOptions{}, members...)
}

// ZAddWith is [keyspace.Commands.ZAddWith].
func (c *Client) ZAddWith(key string, opts keyspace.ZAddOptions, members ...keyspace.Z) (counted int, err error) {
	r := c.zadd(key, opts)
	for _, m := range members {
		r.arg(m.Score, m.Member)
	}
	return r.needs(len(members), "zcard").check1(dry.ZAddWith(key, opts, members...)).int()
}

// ZIncrBy is [keyspace.Commands.ZIncrBy].
func (c *Client) ZIncrBy(key, member string, delta float64) (float64, error) {
	score, _, err := c.ZIncrByWith(key, member, delta, keyspace.ZAddOptions{})
	return score, err
}

// ZIncrByWith is [keyspace.Commands.ZIncrByWith].
func (c *Client) ZIncrByWith(key, member string, delta float64, opts keyspace.ZAddOptions) (score float64, ok bool, err error) {
	return c.zadd(key, opts).arg("incr", delta, member).check2(dry.ZIncrByWith(key, member, delta, opts)).float()
}

// ZRem is [keyspace.Commands.ZRem].
func (c *Client) ZRem(key string, members ...string) (removed int, err error) {
	return c.write("zrem", key).each(members).needs(len(members), "zcard").int()
}

// ZCard is [keyspace.Commands.ZCard].
func (c *Client) ZCard(key string) (int, error) { return c.read("zcard", key).int() }

// ZScore is [keyspace.Commands.ZScore].
func (c *Client) ZScore(key, member string) (score float64, ok bool, err error) {
	return c.read("zscore", key).arg(member).float()
}

// ZMScore is [keyspace.Commands.ZMScore].
func (c *Client) ZMScore(key string, members ...string) ([]keyspace.Maybe[float64], error) {
	return readScores(c, key, members, func(score float64) float64 { return score })
}

// readScores returns f of the score of each member.
func readScores[R any](c *Client, key string, members []string, f func(score float64) R) ([]keyspace.Maybe[R], error) {
	r := c.read("zmscore", key).each(members).needs(len(members), "zcard")
	return values(r, redis.NewSliceCmd, func(score any) keyspace.Maybe[R] {
		if score == nil {
			return keyspace.Maybe[R]{}
		}
		return keyspace.Maybe[R]{Value: f(toScore(score)), OK: true}
	})
}

// ZRank is [keyspace.Commands.ZRank].
func (c *Client) ZRank(key, member string) (rank int, ok bool, err error) {
	return c.read("zrank", key).arg(member).index()
}

// ZRevRank is [keyspace.Commands.ZRevRank].
func (c *Client) ZRevRank(key, member string) (rank int, ok bool, err error) {
	return c.read("zrevrank", key).arg(member).index()
}

var around = readScript(`
local rank = redis.call(ARGV[1], KEYS[1], ARGV[3])
if not rank then return false end
local from, to = math.max(rank - ARGV[4], 0), math.min(rank + ARGV[4], redis.call('zcard', KEYS[1]))
return {from, redis.call(ARGV[2], KEYS[1], from, to, 'withscores')}`)

func (c *Client) around(rankBy, rangeBy, key, member string, n int) (members []keyspace.RankedZ, err error) {
	reply, err := c.eval(around, key).arg(rankBy, rangeBy, member, n).check1(dry.ZAround(key, member, n)).array()
	for i, z := range toMembers(at[[]any](reply, 1)) {
		members = append(members, keyspace.RankedZ{Z: z, Rank: int(at[int64](reply, 0)) + i})
	}
	return members, err
}

// ZAround is [keyspace.Commands.ZAround].
func (c *Client) ZAround(key, member string, n int) ([]keyspace.RankedZ, error) {
	return c.around("zrank", "zrange", key, member, n)
}

// ZRevAround is [keyspace.Commands.ZRevAround].
func (c *Client) ZRevAround(key, member string, n int) ([]keyspace.RankedZ, error) {
	return c.around("zrevrank", "zrevrange", key, member, n)
}

// ZRandMember is [keyspace.Commands.ZRandMember].
func (c *Client) ZRandMember(key string) (member keyspace.Z, ok bool, err error) {
	return first(c.ZRandMemberCount(key, 1))
}

// ZRandMemberCount is [keyspace.Commands.ZRandMemberCount].
func (c *Client) ZRandMemberCount(key string, count int) ([]keyspace.Z, error) {
	return c.read("zrandmember", key).arg(min(count, maxPairs), "withscores").check1(dry.ZRandMemberCount(key, count)).members()
}

// ZPopMin is [keyspace.Commands.ZPopMin].
func (c *Client) ZPopMin(key string) (member keyspace.Z, ok bool, err error) {
	return first(c.ZPopMinCount(key, 1))
}

// ZPopMax is [keyspace.Commands.ZPopMax].
func (c *Client) ZPopMax(key string) (member keyspace.Z, ok bool, err error) {
	return first(c.ZPopMaxCount(key, 1))
}

// ZPopMinCount is [keyspace.Commands.ZPopMinCount].
func (c *Client) ZPopMinCount(key string, count int) ([]keyspace.Z, error) {
	return c.write("zpopmin", key).arg(count).check1(dry.ZPopMinCount(key, count)).members()
}

// ZPopMaxCount is [keyspace.Commands.ZPopMaxCount].
func (c *Client) ZPopMaxCount(key string, count int) ([]keyspace.Z, error) {
	return c.write("zpopmax", key).arg(count).check1(dry.ZPopMaxCount(key, count)).members()
}

// ZMPop is [keyspace.Commands.ZMPop].
func (c *Client) ZMPop(end keyspace.ZEnd, count int, keys ...string) (key string, members []keyspace.Z, err error) {
	cmd, _, err := send(c.write("zmpop").zsetPop(end, count, keys), redis.NewZSliceWithKeyCmd)
	key, popped := cmd.Val()
	return key, convert(popped, toZ), err
}

func (r *request) zsetPop(end keyspace.ZEnd, count int, keys []string) *request {
	return r.countedKeys(keys).arg(choose(end == keyspace.Lowest, "min", "max"), "count", count).
		check2(dry.ZMPop(end, count, keys...))
}
