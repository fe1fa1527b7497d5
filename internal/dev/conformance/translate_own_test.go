package conformance

import (
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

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
