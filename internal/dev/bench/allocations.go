package main

import (
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/hashmap"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/set"
)

// allocationRows run one kind of call on each row, and report the worst of them.
func allocationRows(b *bench) {
	const n = 1000
	member, other := key(7), key(8)
	type calls map[string]func()
	row := func(name string, limit float64, build func() calls) {
		b.row("allocations: "+name, func() result {
			res := result{unit: threeDigits, ours: single("cinnabar", atMost(limit, threeDigits), 0)}
			all := build()
			for _, call := range slices.Sorted(maps.Keys(all)) {
				allocs := testing.AllocsPerRun(200, all[call])
				res.ours.figures[0] = max(res.ours.figures[0], allocs)
				if allocs > limit {
					b.note("%s allocates %g times, in the row for %s.", call, allocs, name)
				}
			}
			return res
		})
	}

	row("standalone reads and numeric updates", 0, func() calls {
		z, s := fill(new(sortedSet), n, addToZSet), fill(new(set.Set[string]), n, addToSet)
		l, g := fill(new(list.List[string]), n, addToList), fill(new(geo.Index[string]), n, addToIndex)
		h := fill(new(hashmap.Map[string, int]), n, addCounter)
		bits := must(bitmap.FromBytes(b.randomBytes(n, 1)))
		return calls{
			"zset Score":     func() { z.Score(member) },
			"zset Rank":      func() { z.Rank(member) },
			"zset At":        func() { z.At(7) },
			"zset IncrBy":    func() { must(z.IncrBy(member, 1)) },
			"set Contains":   func() { s.Contains(member) },
			"set Random":     func() { s.Random() },
			"hashmap Get":    func() { h.Get(member) },
			"hashmap IncrBy": func() { must(hashmap.IncrBy(h, member, 1)) },
			"list At":        func() { l.At(7) },
			"bitmap SetBit":  func() { bits.SetBit(7, !bits.GetBit(7)) },
			"geo Position":   func() { g.Position(member) },
			"geo Distance":   func() { g.Distance(member, other) },
		}
	})

	fixture := sync.OnceValue(func() *keyspace.DB {
		db := b.newDB(keyspace.Options{})
		for _, add := range []func(*keyspace.DB, int){setExpiring, zadd, sadd, hset, rpush} {
			fill(db, n, add)
		}
		must(db.HSet("small hash", keyspace.Field{Name: member, Value: value(7)}))
		must(db.SAdd("small set", member, other))
		must(db.SAdd("integers", "1000", "2000"))
		must(db.IncrBy("counter", 1000))
		must(db.SetBit("bits", 100, true))
		return db
	})
	row("keyspace reads and numeric updates", 0, func() calls {
		db := fixture()
		return calls{
			"Get":         func() { check(err3(db.Get(member))) },
			"Exists":      func() { must(db.Exists(member)) },
			"TTL":         func() { check(err3(db.TTL(member))) },
			"Expire":      func() { must(db.Expire(member, ttl)) },
			"IncrBy":      func() { must(db.IncrBy("counter", 1)) },
			"HGet":        func() { check(err3(db.HGet("hash", member))) },
			"SIsMember":   func() { must(db.SIsMember("set", member)) },
			"SRandMember": func() { check(err3(db.SRandMember("set"))) },
			"ZScore":      func() { check(err3(db.ZScore("zset", member))) },
			"ZRank":       func() { check(err3(db.ZRank("zset", member))) },
			"ZIncrBy":     func() { must(db.ZIncrBy("zset", member, 1)) },
			"SetBit":      func() { must(db.SetBit("bits", 7, !must(db.GetBit("bits", 7)))) },
		}
	})
	row("keyspace values held packed, as integers or as bitmaps", 1, func() calls {
		db := fixture()
		return calls{
			"Get of a counter":           func() { check(err3(db.Get("counter"))) },
			"Get of a bitmap":            func() { check(err3(db.Get("bits"))) },
			"LIndex":                     func() { check(err3(db.LIndex("list", 7))) },
			"HGet of a small hash":       func() { check(err3(db.HGet("small hash", member))) },
			"HIncrBy of a small hash":    func() { must(db.HIncrBy("small hash", "visits", 1000)) },
			"HIncrBy of a large hash":    func() { must(db.HIncrBy("hash", "visits", 1000)) },
			"SRandMember of a small set": func() { check(err3(db.SRandMember("small set"))) },
			"SRandMember of integers":    func() { check(err3(db.SRandMember("integers"))) },
		}
	})
	row("keyspace ranges of packed text, which is copied", 1, func() calls {
		db := fixture()
		return calls{
			"LRange": func() { must(db.LRange("list", 100, 199)) },
		}
	})
	row("keyspace ranges", 1, func() calls {
		db := fixture()
		return calls{
			"ZRange":        func() { must(db.ZRange("zset", 100, 199)) },
			"ZRangeByScore": func() { must(db.ZRangeByScore("zset", keyspace.ScoreRange{Max: scoreLimit / 10})) },
			"SMembers":      func() { must(db.SMembers("set")) },
			"HGetAll":       func() { must(db.HGetAll("hash")) },
		}
	})
}
