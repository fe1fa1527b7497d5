package conformance

import "github.com/cinnabar/cinnabar/keyspace"

var _ = register(family{commands: setCommands, themes: []theme{
	{name: "set", fill: "SADD $next", drain: "SREM $next", forms: `
		+ SADD $key {$member}
		- SREM $key {$member}
		(SCARD | SMEMBERS) $key
		(SISMEMBER $key $member | SMISMEMBER $key {$member})
		SRANDMEMBER $key [$count]
		- SPOP $key [$size]
		SMOVE $key $key $member
		(SINTER | SUNION | SDIFF) $key [$key [$key]]
		(SINTERSTORE | SUNIONSTORE | SDIFFSTORE) $key $key [$key [$key]]
		SINTERCARD ` + someKeys + ` [LIMIT $size]
		SSCAN $key 0 [MATCH $glob] [COUNT $positive]`},
}})

var setCommands = map[string]command{
	"SADD":        func(s keyspace.Store, a *args) reply { return value(s.SAdd(a.str(), a.rest()...)) },
	"SREM":        func(s keyspace.Store, a *args) reply { return value(s.SRem(a.str(), a.rest()...)) },
	"SCARD":       func(s keyspace.Store, a *args) reply { return value(s.SCard(a.str())) },
	"SISMEMBER":   func(s keyspace.Store, a *args) reply { return value(s.SIsMember(a.str(), a.str())) },
	"SMISMEMBER":  func(s keyspace.Store, a *args) reply { return array(s.SMIsMember(a.str(), a.rest()...)) },
	"SMEMBERS":    func(s keyspace.Store, a *args) reply { return array(s.SMembers(a.str())) },
	"SRANDMEMBER": func(s keyspace.Store, a *args) reply { return draw(a, s.SRandMember, s.SRandMemberCount) },
	"SPOP":        func(s keyspace.Store, a *args) reply { return draw(a, s.SPop, s.SPopCount) },
	"SMOVE":       func(s keyspace.Store, a *args) reply { return value(s.SMove(a.str(), a.str(), a.str())) },
	"SINTER":      func(s keyspace.Store, a *args) reply { return array(s.SInter(a.rest()...)) },
	"SUNION":      func(s keyspace.Store, a *args) reply { return array(s.SUnion(a.rest()...)) },
	"SDIFF":       func(s keyspace.Store, a *args) reply { return array(s.SDiff(a.rest()...)) },
	"SINTERSTORE": func(s keyspace.Store, a *args) reply { return value(s.SInterStore(a.str(), a.rest()...)) },
	"SUNIONSTORE": func(s keyspace.Store, a *args) reply { return value(s.SUnionStore(a.str(), a.rest()...)) },
	"SDIFFSTORE":  func(s keyspace.Store, a *args) reply { return value(s.SDiffStore(a.str(), a.rest()...)) },
	"SINTERCARD":  func(s keyspace.Store, a *args) reply { return interCard(a, s.SInterCard) },
}

func draw(a *args, one func(string) (string, bool, error), many func(string, int) ([]string, error)) reply {
	key := a.str()
	if a.more() {
		return array(many(key, a.int()))
	}
	return optional(one(key))
}

func interCard(a *args, count func(int, ...string) (int, error)) reply {
	keys, limit := a.counted(), 0
	a.options(options{"LIMIT": read(&limit, a.int)})
	return value(count(limit, keys...))
}
