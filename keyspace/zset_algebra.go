package keyspace

import (
	"github.com/cinnabar/cinnabar/internal/ranked"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/zset"
)

// ZCombineOptions give each key a weight, and say how a member's weighted
// scores make one: by [zset.Sum], [zset.Min] or [zset.Max].
type ZCombineOptions = zset.CombineOptions[float64]

type (
	operand  = ranked.Operand[string, float64]
	combiner = func(ranked.Weighting[float64], []operand) ([]value.Pair, error)
)

var (
	union combiner = ranked.Union[string, float64]
	inter combiner = ranked.Inter[string, float64]
	diff  combiner = func(_ ranked.Weighting[float64], ins []operand) ([]value.Pair, error) { return ranked.Diff(ins), nil }
)

// ZUnion returns the members that are in any of keys, with their scores summed,
// lowest first. A key may be a plain set, whose members score 1.
//
// Cost: O(n) of them all, and O(m log m). Redis: ZUNION.
func (c *Commands) ZUnion(keys ...string) ([]Z, error) {
	return combineZSets(c, union, ZCombineOptions{}, keys)
}

// ZUnionWith is [Commands.ZUnion] with options.
//
// Cost: as ZUnion. Redis: ZUNION.
func (c *Commands) ZUnionWith(opts ZCombineOptions, keys ...string) ([]Z, error) {
	return combineZSets(c, union, opts, keys)
}

// ZUnionStore replaces dst with the result of [Commands.ZUnion], and returns its size.
//
// Cost: as ZUnion. Redis: ZUNIONSTORE.
func (c *Commands) ZUnionStore(dst string, keys ...string) (int, error) {
	return storeZSets(c, union, dst, ZCombineOptions{}, keys)
}

// ZUnionStoreWith is [Commands.ZUnionStore] with options.
//
// Cost: as ZUnion. Redis: ZUNIONSTORE.
func (c *Commands) ZUnionStoreWith(dst string, opts ZCombineOptions, keys ...string) (int, error) {
	return storeZSets(c, union, dst, opts, keys)
}

// ZInter is [Commands.ZUnion] for the members that are in all of keys.
//
// Cost: O(n) of the smallest for each key, and O(m log m). Redis: ZINTER.
func (c *Commands) ZInter(keys ...string) ([]Z, error) {
	return combineZSets(c, inter, ZCombineOptions{}, keys)
}

// ZInterWith is [Commands.ZInter] with options.
//
// Cost: as ZInter. Redis: ZINTER.
func (c *Commands) ZInterWith(opts ZCombineOptions, keys ...string) ([]Z, error) {
	return combineZSets(c, inter, opts, keys)
}

// ZInterStore replaces dst with the result of [Commands.ZInter], and returns its size.
//
// Cost: as ZInter. Redis: ZINTERSTORE.
func (c *Commands) ZInterStore(dst string, keys ...string) (int, error) {
	return storeZSets(c, inter, dst, ZCombineOptions{}, keys)
}

// ZInterStoreWith is [Commands.ZInterStore] with options.
//
// Cost: as ZInter. Redis: ZINTERSTORE.
func (c *Commands) ZInterStoreWith(dst string, opts ZCombineOptions, keys ...string) (int, error) {
	return storeZSets(c, inter, dst, opts, keys)
}

// ZInterCard counts the result of [Commands.ZInter], stopping at limit unless
// that is 0.
//
// Cost: O(n) of the smallest for each key. Redis: ZINTERCARD.
func (c *Commands) ZInterCard(limit int, keys ...string) (int, error) {
	if err := checkCardLimit(limit, keys); err != nil {
		return 0, err
	}
	return readKeys(c, keys, func(op *engine.Op) (int, error) {
		sources, err := sourcesAt(op, keys)
		return ranked.InterCount(limit, sources), err
	})
}

// ZDiff returns the members of the first key that are in no other, with their
// scores, lowest first.
//
// Cost: O(n) of them all at most, and O(m log m). Redis: ZDIFF.
func (c *Commands) ZDiff(keys ...string) ([]Z, error) {
	return combineZSets(c, diff, ZCombineOptions{}, keys)
}

// ZDiffStore replaces dst with the result of [Commands.ZDiff], and returns its size.
//
// Cost: as ZDiff. Redis: ZDIFFSTORE.
func (c *Commands) ZDiffStore(dst string, keys ...string) (int, error) {
	return storeZSets(c, diff, dst, ZCombineOptions{}, keys)
}

func sourcesAt(op *engine.Op, keys []string) ([]operand, error) {
	sources := make([]operand, len(keys))
	for i, key := range keys {
		if stored := op.Handle(key).Entry().Value(); stored.Form == value.SetForm {
			sources[i].Source = value.ScoredSet{Set: value.SetOf(stored)}
			continue
		}
		z, err := lookupZSet(op, key)
		if err != nil {
			return nil, err
		}
		if z == nil {
			z = new(value.ZSet)
		}
		sources[i] = z.Operand()
	}
	return sources, nil
}

func combineAt(op *engine.Op, combine combiner, opts ZCombineOptions, keys []string) ([]value.Pair, error) {
	sources, err := sourcesAt(op, keys)
	if err != nil {
		return nil, err
	}
	pairs, err := combine(ranked.Weighting[float64]{Weights: opts.Weights, Aggregate: uint8(opts.Aggregate)}, sources)
	return pairs, engine.KeyError(keys[0], err)
}

func combineZSets(c *Commands, combine combiner, opts ZCombineOptions, keys []string) ([]Z, error) {
	if len(keys) == 0 {
		return nil, errNoKeys
	}
	pairs, err := readKeys(c, keys, func(op *engine.Op) ([]value.Pair, error) { return combineAt(op, combine, opts, keys) })
	if err != nil {
		return nil, err
	}
	members := make([]Z, len(pairs))
	for i, p := range pairs {
		members[i] = Z(p)
	}
	return members, nil
}

func storeZSets(c *Commands, combine combiner, dst string, opts ZCombineOptions, keys []string) (int, error) {
	return c.storePairs(dst, keys, func(op *engine.Op) ([]value.Pair, error) { return combineAt(op, combine, opts, keys) })
}

// storePairs is store for a sorted set, whose pairs build returns in order.
func (c *Commands) storePairs(dst string, from []string, build func(op *engine.Op) ([]value.Pair, error)) (int, error) {
	return c.store(dst, from, func(op *engine.Op) (value.Value, int, error) {
		pairs, err := build(op)
		if err != nil {
			return nil, 0, err
		}
		return value.BuildZSet(pairs), len(pairs), nil
	})
}
