package conformance

import (
	"context"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

var _ = register(family{commands: listCommands, themes: []theme{
	{name: "list", fill: "RPUSH $next", forms: `
		+ (LPUSH | RPUSH | LPUSHX | RPUSHX) $key {$member}
		+ (LPUSHCAPPED | RPUSHCAPPED) $key $positive (REFUSE | DROPOLDEST) {$member}
		LLEN $key
		LINDEX $key $index
		LRANGE $key $index $index
		LSET $key $index $member
		LINSERT $key (BEFORE | AFTER) $member $member
		LREM $key $count $member
		- LTRIM $key $index $index
		LPOS $key $member [RANK (1 | 2 | -1 | -2)] [COUNT (0 | 1 | 3)] [MAXLEN $size]
		- (LPOP | RPOP) $key [$size]
		- (LMPOP | BLMPOP 1) (1 $key | 2 $key $key) (LEFT | RIGHT) [COUNT $positive]
		(BLPOP | BRPOP) $key [$key] 1
		(LMOVE $key $key (LEFT | RIGHT) (LEFT | RIGHT) | RPOPLPUSH $key $key)
		(BLMOVE $key $key (LEFT | RIGHT) (LEFT | RIGHT) | BRPOPLPUSH $key $key) 1`},
}})

var listCommands = map[string]command{
	"LPUSH":  func(s keyspace.Store, a *args) reply { return value(s.LPush(a.str(), a.rest()...)) },
	"RPUSH":  func(s keyspace.Store, a *args) reply { return value(s.RPush(a.str(), a.rest()...)) },
	"LPUSHX": func(s keyspace.Store, a *args) reply { return value(s.LPushX(a.str(), a.rest()...)) },
	"RPUSHX": func(s keyspace.Store, a *args) reply { return value(s.RPushX(a.str(), a.rest()...)) },
	"LLEN":   func(s keyspace.Store, a *args) reply { return value(s.LLen(a.str())) },
	"LINDEX": func(s keyspace.Store, a *args) reply { return optional(s.LIndex(a.str(), a.int())) },
	"LRANGE": func(s keyspace.Store, a *args) reply { return array(s.LRange(a.str(), a.int(), a.int())) },
	"LSET":   func(s keyspace.Store, a *args) reply { return status(s.LSet(a.str(), a.int(), a.str())) },
	"LREM":   func(s keyspace.Store, a *args) reply { return value(s.LRem(a.str(), a.int(), a.str())) },
	"LTRIM":  func(s keyspace.Store, a *args) reply { return status(s.LTrim(a.str(), a.int(), a.int())) },
	"LINSERT": func(s keyspace.Store, a *args) reply {
		sides := map[string]keyspace.Side{"BEFORE": keyspace.Before, "AFTER": keyspace.After}
		length, inserted, err := s.LInsert(a.str(), oneOf(a, sides), a.str(), a.str())
		return position(int64(length), inserted || length == 0, err)
	},
	"LPOS": listPos,
	"LPOP": func(s keyspace.Store, a *args) reply { return popItems(a, s.LPop, s.LPopCount) },
	"RPOP": func(s keyspace.Store, a *args) reply { return popItems(a, s.RPop, s.RPopCount) },
	"LMPOP": func(s keyspace.Store, a *args) reply {
		keys := a.counted()
		return poppedItems(s.LMPop(a.end(), a.popCount(), keys...))
	},
	"LMOVE": func(s keyspace.Store, a *args) reply { return optional(s.LMove(a.str(), a.str(), a.end(), a.end())) },
	"RPOPLPUSH": func(s keyspace.Store, a *args) reply {
		return optional(s.LMove(a.str(), a.str(), list.Back, list.Front))
	},

	"BLPOP": func(s keyspace.Store, a *args) reply { return awaitItem(a, s.BLPop) },
	"BRPOP": func(s keyspace.Store, a *args) reply { return awaitItem(a, s.BRPop) },
	"BLMPOP": func(s keyspace.Store, a *args) reply {
		return blocking(a.float(), func(ctx context.Context) reply {
			keys := a.counted()
			return poppedItems(s.BLMPop(ctx, a.end(), a.popCount(), keys...))
		})
	},
	"BLMOVE": func(s keyspace.Store, a *args) reply {
		return awaitMove(s, a.str(), a.str(), a.end(), a.end(), a.float())
	},
	"BRPOPLPUSH": func(s keyspace.Store, a *args) reply {
		return awaitMove(s, a.str(), a.str(), list.Back, list.Front, a.float())
	},
}

func (a *args) end() list.End {
	return oneOf(a, map[string]list.End{"LEFT": list.Front, "RIGHT": list.Back})
}

func (a *args) popCount() int {
	if a.flag("COUNT") {
		return a.int()
	}
	return 1
}

func listPos(s keyspace.Store, a *args) reply {
	key, val := a.str(), a.str()
	if !a.more() {
		return optional(s.LPos(key, val))
	}
	o, counted := keyspace.LPosOptions{Count: 1}, false
	a.options(options{
		"RANK": read(&o.Rank, a.int), "MAXLEN": read(&o.MaxLen, a.int),
		"COUNT": func() { o.Count, counted = a.int(), true },
	})
	indexes, err := s.LPosWith(key, val, o)
	if counted {
		return array(indexes, err)
	}
	_, index, _ := first(key, indexes, err)
	return optional(index, len(indexes) > 0, err)
}

func popItems(a *args, one func(string) (string, bool, error), many func(string, int) ([]string, error)) reply {
	key := a.str()
	if !a.more() {
		return optional(one(key))
	}
	values, err := many(key, a.int())
	return optional(each(values, plain), values != nil, err)
}

func poppedItems(key string, values []string, err error) reply {
	return optional([]reply{key, each(values, plain)}, len(values) > 0, err)
}

func awaitItem(a *args, pop func(context.Context, ...string) (string, string, error)) reply {
	keys := a.take(len(a.words) - 1)
	return blocking(a.float(), func(ctx context.Context) reply {
		key, val, err := pop(ctx, keys...)
		return unless(err, []reply{key, val})
	})
}

func awaitMove(s keyspace.Store, src, dst string, from, to list.End, seconds float64) reply {
	return blocking(seconds, func(ctx context.Context) reply { return value(s.BLMove(ctx, src, dst, from, to)) })
}
