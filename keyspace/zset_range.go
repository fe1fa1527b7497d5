package keyspace

import (
	"math"

	"github.com/cinnabar/cinnabar/internal/span"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
	"github.com/cinnabar/cinnabar/zset"
)

// ScoreRange selects members by score. A bound that a literal leaves out is 0,
// so make one with [zset.AtLeast], [zset.Below] and their like: zset.AtLeast(10.0).
type ScoreRange = zset.Interval[float64]

// LexRange selects members by their bytes, in a sorted set whose scores are
// all equal.
type LexRange = zset.Interval[string]

// ZRangeOptions order and cut the members that a range selects.
type ZRangeOptions struct {
	Rev   bool   // highest first; Min is still the lower bound
	Limit *Limit // nil for all
}

// Limit is a page of results.
type Limit struct {
	Offset int // how many to skip; a negative one selects nothing
	Count  int // how many to keep at most; a negative one keeps all
}

// ranks is a half-open range of ranks, lowest score first, and the direction
// to read it in. Every kind of range comes down to one.
type ranks struct {
	from, to int
	rev      bool
}

func (r ranks) limit(offset, count int) ranks {
	n := r.to - r.from
	if offset < 0 || offset >= n {
		return ranks{}
	}
	if count < 0 || count > n-offset {
		count = n - offset
	}
	if r.rev {
		return ranks{r.to - offset - count, r.to - offset, true}
	}
	return ranks{r.from + offset, r.from + offset + count, false}
}

func collectRanks(z *value.ZSet, r ranks) []Z {
	results := make([]Z, r.to-r.from)
	if len(results) == 0 {
		return results
	}
	i, step := 0, 1
	if r.rev {
		i, step = len(results)-1, -1
	}
	for member, score := range z.Ranks(r.from, r.to) {
		results[i] = Z{member, score}
		i += step
	}
	return results
}

// A selector is a range by index, by score or by member, with its options.
type selector struct {
	start, stop int
	scores      *ScoreRange
	members     *LexRange
	ZRangeOptions
}

func (s *selector) validate(key string) error {
	if in := s.scores; in != nil && (math.IsNaN(in.Min) || math.IsNaN(in.Max)) {
		return badArgument(key, ErrNaN)
	}
	return nil
}

func selectRanks(z *value.ZSet, s *selector) ranks {
	r := ranks{rev: s.Rev}
	switch {
	case s.scores != nil:
		r.from, r.to = z.RanksByScore(*s.scores)
	case s.members != nil:
		r.from, r.to = z.RanksByMember(*s.members)
	default:
		from, to := span.Clamp(s.start, s.stop, z.Len())
		r = ranks{to: z.Len(), rev: s.Rev}.limit(from, to-from)
	}
	if s.Limit != nil {
		return r.limit(s.Limit.Offset, s.Limit.Count)
	}
	return r
}

func (c *Commands) readRange(key string, s selector) (members []Z, err error) {
	if err := s.validate(key); err != nil {
		return nil, err
	}
	err = readZSet(c.forRange(key, &s), key, func(z value.ZSet) { members = collectRanks(&z, selectRanks(&z, &s)) })
	return members, err
}

func (c *Commands) countRange(key string, s selector) (n int, err error) {
	if err := s.validate(key); err != nil {
		return 0, err
	}
	err = readZSet(c.forTotal(&s), key, func(z value.ZSet) {
		r := selectRanks(&z, &s)
		n = r.to - r.from
	})
	return result(n+c.unseen(key), err)
}

func (c *Commands) removeRange(key string, s selector) (int, error) {
	if err := s.validate(key); err != nil {
		return 0, err
	}
	return edit(c.forRange(key, &s), key, shrink, func(z *value.ZSet, j *value.Journal) (int, error) {
		r := selectRanks(z, &s)
		return z.RemoveRanks(j, r.from, r.to), nil
	})
}

func (c *Commands) storeRange(dst, src string, s selector) (int, error) {
	if err := s.validate(src); err != nil {
		return 0, err
	}
	return c.storePairs(dst, []string{src}, func(op *engine.Op) ([]value.Pair, error) {
		stored, err := lookup(op, src, value.ZSetKind)
		z := value.ZSetOf(stored)
		r := selectRanks(z, &s)
		return z.Pairs(r.from, r.to), err
	})
}

// ZRange returns the members with ranks from start to stop, lowest score first.
//
// Cost: O(log n + m). Redis: ZRANGE.
func (c *Commands) ZRange(key string, start, stop int) ([]Z, error) {
	return c.readRange(key, selector{start: start, stop: stop})
}

// ZRevRange is [Commands.ZRange] with the highest score first: 0 to 9 is the top ten.
//
// Cost: O(log n + m). Redis: ZREVRANGE, ZRANGE with REV.
func (c *Commands) ZRevRange(key string, start, stop int) ([]Z, error) {
	return c.readRange(key, selector{start: start, stop: stop, ZRangeOptions: ZRangeOptions{Rev: true}})
}

// ZRangeByScore returns the members with scores in a range, lowest first.
//
// Cost: O(log n + m). Redis: ZRANGEBYSCORE, ZRANGE with BYSCORE.
func (c *Commands) ZRangeByScore(key string, in ScoreRange) ([]Z, error) {
	return c.readRange(key, selector{scores: &in})
}

// ZRangeByScoreWith is [Commands.ZRangeByScore] with options.
//
// Cost: O(log n + m), whatever the offset. Redis: ZRANGE with BYSCORE, ZREVRANGEBYSCORE.
func (c *Commands) ZRangeByScoreWith(key string, in ScoreRange, opts ZRangeOptions) ([]Z, error) {
	return c.readRange(key, selector{scores: &in, ZRangeOptions: opts})
}

// ZRangeByLex returns the members in a range, in the order of their bytes.
//
// Cost: O(log n + m). Redis: ZRANGEBYLEX, ZRANGE with BYLEX.
func (c *Commands) ZRangeByLex(key string, in LexRange) ([]Z, error) {
	return c.readRange(key, selector{members: &in})
}

// ZRangeByLexWith is [Commands.ZRangeByLex] with options.
//
// Cost: O(log n + m), whatever the offset. Redis: ZRANGE with BYLEX, ZREVRANGEBYLEX.
func (c *Commands) ZRangeByLexWith(key string, in LexRange, opts ZRangeOptions) ([]Z, error) {
	return c.readRange(key, selector{members: &in, ZRangeOptions: opts})
}

// ZCount counts the members with scores in a range.
//
// Cost: O(log n). Redis: ZCOUNT.
func (c *Commands) ZCount(key string, in ScoreRange) (int, error) {
	return c.countRange(key, selector{scores: &in})
}

// ZLexCount counts the members in a range.
//
// Cost: O(log n). Redis: ZLEXCOUNT.
func (c *Commands) ZLexCount(key string, in LexRange) (int, error) {
	return c.countRange(key, selector{members: &in})
}

// ZRemRangeByRank removes the members with ranks from start to stop, and
// returns how many.
//
// Cost: O(log n + m). Redis: ZREMRANGEBYRANK.
func (c *Commands) ZRemRangeByRank(key string, start, stop int) (removed int, err error) {
	return c.removeRange(key, selector{start: start, stop: stop})
}

// ZRemRangeByScore removes the members with scores in a range, and returns how many.
//
// Cost: O(log n + m). Redis: ZREMRANGEBYSCORE.
func (c *Commands) ZRemRangeByScore(key string, in ScoreRange) (removed int, err error) {
	return c.removeRange(key, selector{scores: &in})
}

// ZRemRangeByLex removes the members in a range, and returns how many.
//
// Cost: O(log n + m). Redis: ZREMRANGEBYLEX.
func (c *Commands) ZRemRangeByLex(key string, in LexRange) (removed int, err error) {
	return c.removeRange(key, selector{members: &in})
}

// ZRangeStore replaces dst with the result of [Commands.ZRange] on src, and
// returns its size.
//
// Cost: O(log n + m). Redis: ZRANGESTORE.
func (c *Commands) ZRangeStore(dst, src string, start, stop int) (int, error) {
	return c.storeRange(dst, src, selector{start: start, stop: stop})
}

// ZRevRangeStore is [Commands.ZRangeStore] for [Commands.ZRevRange].
//
// Cost: O(log n + m). Redis: ZRANGESTORE with REV.
func (c *Commands) ZRevRangeStore(dst, src string, start, stop int) (int, error) {
	return c.storeRange(dst, src, selector{start: start, stop: stop, ZRangeOptions: ZRangeOptions{Rev: true}})
}

// ZRangeStoreByScore is [Commands.ZRangeStore] for [Commands.ZRangeByScoreWith].
//
// Cost: O(log n + m). Redis: ZRANGESTORE with BYSCORE.
func (c *Commands) ZRangeStoreByScore(dst, src string, in ScoreRange, opts ZRangeOptions) (int, error) {
	return c.storeRange(dst, src, selector{scores: &in, ZRangeOptions: opts})
}

// ZRangeStoreByLex is [Commands.ZRangeStore] for [Commands.ZRangeByLexWith].
//
// Cost: O(log n + m). Redis: ZRANGESTORE with BYLEX.
func (c *Commands) ZRangeStoreByLex(dst, src string, in LexRange, opts ZRangeOptions) (int, error) {
	return c.storeRange(dst, src, selector{members: &in, ZRangeOptions: opts})
}
