package conformance

import (
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

var _ = register(family{commands: ownCommands, scripts: ownScripts})

// ownCommands give command lines to methods that Redis's users would script.
var ownCommands = map[string]command{
	"INCRBYWITH": func(s keyspace.Store, a *args) reply {
		return value(s.IncrByWith(a.str(), a.int64(), keyspace.IncrOptions{TTLIfNew: a.duration(sec)}))
	},
	"EXPIREIFEQUAL": func(s keyspace.Store, a *args) reply { return value(s.ExpireIfEqual(a.str(), a.str(), a.ttl(sec))) },
	"BITOPCOUNT":    func(s keyspace.Store, a *args) reply { return value(s.BitOpCount(oneOf(a, bitOps), a.rest()...)) },
	"LPUSHCAPPED": func(s keyspace.Store, a *args) reply {
		return value(s.LPushCapped(a.str(), a.int(), a.overflow(), a.rest()...))
	},
	"RPUSHCAPPED": func(s keyspace.Store, a *args) reply {
		return value(s.RPushCapped(a.str(), a.int(), a.overflow(), a.rest()...))
	},
	"ZAROUND":    func(s keyspace.Store, a *args) reply { return ranked(s.ZAround(a.str(), a.str(), a.int())) },
	"ZREVAROUND": func(s keyspace.Store, a *args) reply { return ranked(s.ZRevAround(a.str(), a.str(), a.int())) },
}

func (a *args) overflow() list.Overflow {
	return oneOf(a, map[string]list.Overflow{"REFUSE": list.Refuse, "DROPOLDEST": list.DropOldest})
}

func ranked(members []keyspace.RankedZ, err error) reply {
	return unless(err, each(members, func(z keyspace.RankedZ) reply { return []reply{plain(z.Rank), z.Member, z.Score} }))
}

var ownScripts = map[string]string{
	"INCRBYWITH": `
		local new = redis.call('EXISTS', ARGV[2]) == 0
		redis.call('INCRBY', ARGV[2], ARGV[3])
		if new then redis.call('EXPIRE', ARGV[2], ARGV[4]) end
		return redis.call('GET', ARGV[2])`,
	"EXPIREIFEQUAL": `
		if redis.call('GET', ARGV[2]) ~= ARGV[3] then return 0 end
		return redis.call('EXPIRE', ARGV[2], ARGV[4])`,
	"BITOPCOUNT": `
		redis.call('BITOP', ARGV[2], 'scratch', unpack(ARGV, 3))
		local n = redis.call('BITCOUNT', 'scratch')
		redis.call('DEL', 'scratch')
		return n`,
	"LPUSHCAPPED": cappedScript,
	"RPUSHCAPPED": cappedScript,
	"ZAROUND":     aroundScript,
	"ZREVAROUND":  aroundScript,
}

const (
	cappedScript = `
		local push, key, limit = ARGV[1]:sub(1, 5), ARGV[2], tonumber(ARGV[3])
		if redis.call('LLEN', key) + #ARGV - 4 > limit and ARGV[4] == 'REFUSE' then return {err = 'ERR list is full'} end
		redis.call(push, key, unpack(ARGV, 5))
		if push == 'LPUSH' then redis.call('LTRIM', key, 0, limit - 1) else redis.call('LTRIM', key, -limit, -1) end
		return redis.call('LLEN', key)`
	aroundScript = `
		local prefix, found = ARGV[1]:sub(1, -7), {}
		local rank = redis.call(prefix .. 'RANK', ARGV[2], ARGV[3])
		if not rank then return found end
		local from = math.max(rank - ARGV[4], 0)
		local flat = redis.call(prefix .. 'RANGE', ARGV[2], from, rank + ARGV[4], 'WITHSCORES')
		for i = 1, #flat / 2 do found[i] = {from + i - 1, flat[2 * i - 1], flat[2 * i]} end
		return found`
)
