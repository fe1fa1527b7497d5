package remote

import (
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/zset"
)

// combine adds the sources and options of ZUNION and its kin.
func (r *request) combine(opts keyspace.ZCombineOptions, keys []string) *request {
	r.countedKeys(keys).check1(dry.ZUnion(keys...))
	if len(opts.Weights) > 0 {
		r.arg("weights")
		for _, weight := range opts.Weights {
			r.arg(weight)
		}
	}
	if opts.Aggregate != zset.Sum {
		r.arg("aggregate", choose(opts.Aggregate == zset.Min, "min", "max"))
	}
	// A DB checks the options only after the keys' types, so dry cannot.
	if _, err := zset.UnionWith(opts, make([]*zset.Set[string, float64], len(keys))...); err != nil {
		r.check(r.ready()).check1(r.client.ZInterCard(1, keys...)).check(r.named(err))
	}
	return r
}

// ZUnion is [keyspace.Commands.ZUnion].
func (c *Client) ZUnion(keys ...string) ([]keyspace.Z, error) {
	return c.ZUnionWith(keyspace.ZCombineOptions{}, keys...)
}

// ZUnionWith is [keyspace.Commands.ZUnionWith].
func (c *Client) ZUnionWith(opts keyspace.ZCombineOptions, keys ...string) ([]keyspace.Z, error) {
	return c.read("zunion").combine(opts, keys).arg("withscores").members()
}

// ZUnionStore is [keyspace.Commands.ZUnionStore].
func (c *Client) ZUnionStore(dst string, keys ...string) (int, error) {
	return c.ZUnionStoreWith(dst, keyspace.ZCombineOptions{}, keys...)
}

// ZUnionStoreWith is [keyspace.Commands.ZUnionStoreWith].
func (c *Client) ZUnionStoreWith(dst string, opts keyspace.ZCombineOptions, keys ...string) (int, error) {
	return c.write("zunionstore", dst).combine(opts, keys).int()
}

// ZInter is [keyspace.Commands.ZInter].
func (c *Client) ZInter(keys ...string) ([]keyspace.Z, error) {
	return c.ZInterWith(keyspace.ZCombineOptions{}, keys...)
}

// ZInterWith is [keyspace.Commands.ZInterWith].
func (c *Client) ZInterWith(opts keyspace.ZCombineOptions, keys ...string) ([]keyspace.Z, error) {
	return c.read("zinter").combine(opts, keys).arg("withscores").members()
}

// ZInterStore is [keyspace.Commands.ZInterStore].
func (c *Client) ZInterStore(dst string, keys ...string) (int, error) {
	return c.ZInterStoreWith(dst, keyspace.ZCombineOptions{}, keys...)
}

// ZInterStoreWith is [keyspace.Commands.ZInterStoreWith].
func (c *Client) ZInterStoreWith(dst string, opts keyspace.ZCombineOptions, keys ...string) (int, error) {
	return c.write("zinterstore", dst).combine(opts, keys).int()
}

// ZInterCard is [keyspace.Commands.ZInterCard].
func (c *Client) ZInterCard(limit int, keys ...string) (int, error) {
	return c.read("zintercard").countedKeys(keys).arg("limit", limit).check1(dry.ZInterCard(limit, keys...)).int()
}

// ZDiff is [keyspace.Commands.ZDiff].
func (c *Client) ZDiff(keys ...string) ([]keyspace.Z, error) {
	return c.read("zdiff").countedKeys(keys).arg("withscores").check1(dry.ZDiff(keys...)).members()
}

// ZDiffStore is [keyspace.Commands.ZDiffStore].
func (c *Client) ZDiffStore(dst string, keys ...string) (int, error) {
	return c.write("zdiffstore", dst).countedKeys(keys).check1(dry.ZDiffStore(dst, keys...)).int()
}
