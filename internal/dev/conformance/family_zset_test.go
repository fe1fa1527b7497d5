package conformance

import (
	"context"
	"strings"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/zset"
)

var _ = register(family{commands: zsetCommands, themes: []theme{
	{name: "zset", fill: "ZADD $score $next", drain: "ZREM $next", forms: `
		+ ZADD $key [NX | XX] [GT | LT] [CH] {$score $member}
		+ ZADD $key {$score $member}
		(ZADD $key [NX | XX] [GT | LT] [CH] INCR | ZINCRBY $key) ($score | $decimal) $member
		- ZREM $key {$member}
		(ZCARD $key | ZSCORE $key $member | ZMSCORE $key {$member})
		(ZRANK | ZREVRANK) $key $member [WITHSCORE]
		(ZAROUND | ZREVAROUND) $key $member $size
		ZRANDMEMBER $key [$count [WITHSCORES]]
		- (ZPOPMIN | ZPOPMAX) $key [$size]
		- (ZMPOP | BZMPOP 1) (1 $key | 2 $key $key) (MIN | MAX) [COUNT $positive]
		(BZPOPMIN | BZPOPMAX) $key [$key] 1
		(ZRANGE $key $index $index [REV] | ZREVRANGE $key $index $index) [WITHSCORES]
		ZRANGE $key $bound $bound BYSCORE [REV] ` + limit + ` [WITHSCORES]
		(ZRANGEBYSCORE | ZREVRANGEBYSCORE) $key $bound $bound ` + limit + ` [WITHSCORES]
		ZCOUNT $key $bound $bound
		- (ZREMRANGEBYRANK $key $index $index | ZREMRANGEBYSCORE $key $bound $bound)
		ZRANGESTORE $key $key ($index $index [REV] | $bound $bound BYSCORE [REV] ` + limit + `)
		(ZUNION | ZINTER) ` + weighted + ` [WITHSCORES]
		(ZUNIONSTORE | ZINTERSTORE) $key ` + weighted + `
		(ZDIFF ` + someKeys + ` [WITHSCORES] | ZDIFFSTORE $key ` + someKeys + `)
		ZINTERCARD ` + someKeys + ` [LIMIT $size]
		SADD $other {$member}
		ZSCAN $key 0 [MATCH $glob] [COUNT $positive]`},
	{name: "lex", fill: "ZADD 0 $next", drain: "ZREM $next", forms: `
		+ ZADD $key {0 $member}
		- (ZREM $key {$member} | ZREMRANGEBYLEX $key $lex $lex)
		ZRANGE $key $lex $lex BYLEX [REV] ` + limit + `
		(ZRANGEBYLEX | ZREVRANGEBYLEX) $key $lex $lex ` + limit + `
		ZLEXCOUNT $key $lex $lex
		ZRANK $key $member
		ZRANGESTORE $key $key $lex $lex BYLEX [REV] ` + limit},
}})

var zsetCommands = map[string]command{
	"ZADD": zadd,
	"ZINCRBY": func(s keyspace.Store, a *args) reply {
		key, z := a.str(), a.z()
		return value(s.ZIncrBy(key, z.Member, z.Score))
	},
	"ZREM":     func(s keyspace.Store, a *args) reply { return value(s.ZRem(a.str(), a.rest()...)) },
	"ZCARD":    func(s keyspace.Store, a *args) reply { return value(s.ZCard(a.str())) },
	"ZSCORE":   func(s keyspace.Store, a *args) reply { return optional(s.ZScore(a.str(), a.str())) },
	"ZMSCORE":  func(s keyspace.Store, a *args) reply { return maybes(s.ZMScore(a.str(), a.rest()...)) },
	"ZRANK":    func(s keyspace.Store, a *args) reply { return rank(a, s.ZRank, s.ZAround) },
	"ZREVRANK": func(s keyspace.Store, a *args) reply { return rank(a, s.ZRevRank, s.ZRevAround) },
	"ZRANDMEMBER": func(s keyspace.Store, a *args) reply {
		key := a.str()
		if a.more() {
			return a.scored(s.ZRandMemberCount(key, a.int()))
		}
		z, ok, err := s.ZRandMember(key)
		return optional(z.Member, ok, err)
	},

	"ZPOPMIN": func(s keyspace.Store, a *args) reply { return popMembers(a, s.ZPopMin, s.ZPopMinCount) },
	"ZPOPMAX": func(s keyspace.Store, a *args) reply { return popMembers(a, s.ZPopMax, s.ZPopMaxCount) },
	"ZMPOP": func(s keyspace.Store, a *args) reply {
		keys := a.counted()
		return poppedMembers(s.ZMPop(a.zend(), a.popCount(), keys...))
	},
	"BZPOPMIN": func(s keyspace.Store, a *args) reply { return awaitMember(a, s.BZPopMin) },
	"BZPOPMAX": func(s keyspace.Store, a *args) reply { return awaitMember(a, s.BZPopMax) },
	"BZMPOP": func(s keyspace.Store, a *args) reply {
		return blocking(a.float(), func(ctx context.Context) reply {
			keys := a.counted()
			return poppedMembers(s.BZMPop(ctx, a.zend(), a.popCount(), keys...))
		})
	},

	"ZRANGE":           zrange(),
	"ZREVRANGE":        zrange("REV"),
	"ZRANGEBYSCORE":    zrange("BYSCORE"),
	"ZREVRANGEBYSCORE": zrange("BYSCORE", "REV"),
	"ZRANGEBYLEX":      zrange("BYLEX"),
	"ZREVRANGEBYLEX":   zrange("BYLEX", "REV"),
	"ZRANGESTORE":      zrangeStore,
	"ZCOUNT":           func(s keyspace.Store, a *args) reply { return value(s.ZCount(a.str(), a.scoreRange())) },
	"ZLEXCOUNT":        func(s keyspace.Store, a *args) reply { return value(s.ZLexCount(a.str(), a.lexRange())) },
	"ZREMRANGEBYRANK":  func(s keyspace.Store, a *args) reply { return value(s.ZRemRangeByRank(a.str(), a.int(), a.int())) },
	"ZREMRANGEBYSCORE": func(s keyspace.Store, a *args) reply { return value(s.ZRemRangeByScore(a.str(), a.scoreRange())) },
	"ZREMRANGEBYLEX":   func(s keyspace.Store, a *args) reply { return value(s.ZRemRangeByLex(a.str(), a.lexRange())) },

	"ZUNION":      func(s keyspace.Store, a *args) reply { return combine(a, s.ZUnion, s.ZUnionWith) },
	"ZINTER":      func(s keyspace.Store, a *args) reply { return combine(a, s.ZInter, s.ZInterWith) },
	"ZDIFF":       func(s keyspace.Store, a *args) reply { return a.scored(s.ZDiff(a.counted()...)) },
	"ZUNIONSTORE": func(s keyspace.Store, a *args) reply { return combineInto(a, s.ZUnionStore, s.ZUnionStoreWith) },
	"ZINTERSTORE": func(s keyspace.Store, a *args) reply { return combineInto(a, s.ZInterStore, s.ZInterStoreWith) },
	"ZDIFFSTORE":  func(s keyspace.Store, a *args) reply { return value(s.ZDiffStore(a.str(), a.counted()...)) },
	"ZINTERCARD":  func(s keyspace.Store, a *args) reply { return interCard(a, s.ZInterCard) },
}

func (a *args) z() keyspace.Z { return keyspace.Z{Score: a.float(), Member: a.str()} }

func (a *args) zend() keyspace.ZEnd {
	return oneOf(a, map[string]keyspace.ZEnd{"MIN": keyspace.Lowest, "MAX": keyspace.Highest})
}

func memberParts(z keyspace.Z) (reply, reply) { return z.Member, z.Score }

// scored returns members, with their scores if the command line ends by asking.
func (a *args) scored(members []keyspace.Z, err error) reply {
	return unless(err, flatten(members, a.flag("WITHSCORES"), memberParts))
}

func zadd(s keyspace.Store, a *args) reply {
	key := a.str()
	var o keyspace.ZAddOptions
	var incr bool
	a.options(options{"NX": on(&o.NX), "XX": on(&o.XX), "GT": on(&o.GT), "LT": on(&o.LT), "CH": on(&o.CH), "INCR": on(&incr)})
	switch {
	case incr:
		z := a.z()
		return optional(s.ZIncrByWith(key, z.Member, z.Score, o))
	case o != keyspace.ZAddOptions{}:
		return value(s.ZAddWith(key, o, repeated(a, a.z)...))
	}
	return value(s.ZAdd(key, repeated(a, a.z)...))
}

func rank(a *args, alone func(string, string) (int, bool, error), around func(string, string, int) ([]keyspace.RankedZ, error)) reply {
	key, member := a.str(), a.str()
	if !a.flag("WITHSCORE") {
		return optional(alone(key, member))
	}
	found, err := around(key, member, 0)
	return optional(flatten(found, true, func(z keyspace.RankedZ) (reply, reply) { return plain(z.Rank), z.Score }), len(found) > 0, err)
}

func popMembers(a *args, one func(string) (keyspace.Z, bool, error), many func(string, int) ([]keyspace.Z, error)) reply {
	key := a.str()
	if a.more() {
		members, err := many(key, a.int())
		return unless(err, flatten(members, true, memberParts))
	}
	z, ok, err := one(key)
	if !ok {
		return unless(err, []reply{})
	}
	return unless(err, []reply{z.Member, z.Score})
}

func poppedMembers(key string, members []keyspace.Z, err error) reply {
	pairs := each(members, func(z keyspace.Z) reply { return []reply{z.Member, z.Score} })
	return optional([]reply{key, pairs}, len(members) > 0, err)
}

func awaitMember(a *args, pop func(context.Context, ...string) (string, keyspace.Z, error)) reply {
	keys := a.take(len(a.words) - 1)
	return blocking(a.float(), func(ctx context.Context) reply {
		key, z, err := pop(ctx, keys...)
		return unless(err, []reply{key, z.Member, z.Score})
	})
}

func (a *args) scoreRange() (in keyspace.ScoreRange) {
	bound := func() (float64, bool) {
		word, exclude := strings.CutPrefix(a.str(), "(")
		return parseFloat(word), exclude
	}
	in.Min, in.ExcludeMin = bound()
	in.Max, in.ExcludeMax = bound()
	return in
}

func (a *args) lexRange() (in keyspace.LexRange) {
	low, high := a.str(), a.str()
	if low == "+" || high == "-" { // no member is above the one or below the other
		return keyspace.LexRange{ExcludeMax: true}
	}
	bound := func(word, open string) (member string, exclude, none bool) {
		if word != open && !strings.HasPrefix(word, "[") && !strings.HasPrefix(word, "(") {
			refuse("%q is not a bound", word)
		}
		return word[1:], word[0] == '(', word == open
	}
	in.Min, in.ExcludeMin, in.NoMin = bound(low, "-")
	in.Max, in.ExcludeMax, in.NoMax = bound(high, "+")
	return in
}

// A selection is the range and options of ZRANGE.
type selection struct {
	bounds                     *args
	byScore, byLex, withScores bool
	keyspace.ZRangeOptions
}

func (a *args) selection(implied ...string) (r selection) {
	low, high := a.str(), a.str()
	a.words = append(implied, a.words...)
	a.options(options{
		"BYSCORE": on(&r.byScore), "BYLEX": on(&r.byLex), "REV": on(&r.Rev), "WITHSCORES": on(&r.withScores),
		"LIMIT": func() { r.Limit = &keyspace.Limit{Offset: a.int(), Count: a.int()} },
	})
	if byRank := !r.byScore && !r.byLex; byRank && r.Limit != nil {
		refuse("LIMIT needs BYSCORE or BYLEX")
	} else if !byRank && r.Rev {
		low, high = high, low
	}
	r.bounds = &args{[]string{low, high}}
	return r
}

func (r selection) read(s keyspace.Store, key string) ([]keyspace.Z, error) {
	switch simple := (r.ZRangeOptions == keyspace.ZRangeOptions{}); {
	case r.byScore && simple:
		return s.ZRangeByScore(key, r.bounds.scoreRange())
	case r.byScore:
		return s.ZRangeByScoreWith(key, r.bounds.scoreRange(), r.ZRangeOptions)
	case r.byLex && simple:
		return s.ZRangeByLex(key, r.bounds.lexRange())
	case r.byLex:
		return s.ZRangeByLexWith(key, r.bounds.lexRange(), r.ZRangeOptions)
	case r.Rev:
		return s.ZRevRange(key, r.bounds.int(), r.bounds.int())
	}
	return s.ZRange(key, r.bounds.int(), r.bounds.int())
}

func zrange(implied ...string) command {
	return func(s keyspace.Store, a *args) reply {
		key, r := a.str(), a.selection(implied...)
		members, err := r.read(s, key)
		return unless(err, flatten(members, r.withScores, memberParts))
	}
}

func zrangeStore(s keyspace.Store, a *args) reply {
	dst, src, r := a.str(), a.str(), a.selection()
	switch {
	case r.byScore:
		return value(s.ZRangeStoreByScore(dst, src, r.bounds.scoreRange(), r.ZRangeOptions))
	case r.byLex:
		return value(s.ZRangeStoreByLex(dst, src, r.bounds.lexRange(), r.ZRangeOptions))
	case r.Rev:
		return value(s.ZRevRangeStore(dst, src, r.bounds.int(), r.bounds.int()))
	}
	return value(s.ZRangeStore(dst, src, r.bounds.int(), r.bounds.int()))
}

func (a *args) combineOptions(keys int) (o keyspace.ZCombineOptions, given bool) {
	before := len(a.words)
	a.options(options{
		"WEIGHTS": func() {
			weights := &args{a.take(keys)}
			o.Weights = repeated(weights, weights.float)
		},
		"AGGREGATE": func() {
			o.Aggregate = oneOf(a, map[string]zset.Aggregate{"SUM": zset.Sum, "MIN": zset.Min, "MAX": zset.Max})
		},
	})
	return o, len(a.words) < before
}

func combine(a *args, simple func(...string) ([]keyspace.Z, error), with func(keyspace.ZCombineOptions, ...string) ([]keyspace.Z, error)) reply {
	keys := a.counted()
	if o, given := a.combineOptions(len(keys)); given {
		return a.scored(with(o, keys...))
	}
	return a.scored(simple(keys...))
}

func combineInto(a *args, simple func(string, ...string) (int, error), with func(string, keyspace.ZCombineOptions, ...string) (int, error)) reply {
	dst, keys := a.str(), a.counted()
	if o, given := a.combineOptions(len(keys)); given {
		return value(with(dst, o, keys...))
	}
	return value(simple(dst, keys...))
}
