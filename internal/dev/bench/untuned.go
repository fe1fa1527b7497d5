package main

import (
	"fmt"
	"strings"
	"sync"

	"github.com/cinnabar/cinnabar/geo"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/zset"
)

// The rows here take inputs unlike the uniformly random ones of the targets.

const untunedSize = 200 * thousand

var (
	longTemplate = strings.Repeat("https://example.com/", 9) + strings.Repeat("0", 20)

	ascendingShape = shape{key, func(i int) float64 { return 1.7e12 + float64(i) }, value}
	longShape      = shape{func(i int) string { return numbered(longTemplate, i) }, score, value}
	longTiedShape  = shape{longShape.member, tiedShape.score, value}
	integerShape   = shape{integerID, score, value}
)

var untunedFamilies = []family{
	zsetFamily.with("zset of ascending scores", ascendingShape, "ZRank", "ZCount", "ZAdd", "ZAddWith", "ZPopMin"),
	zsetFamily.with("zset of 200-byte members", longShape, "ZScore", "ZRank", "ZAdd", "ZAddWith", "ZRem"),
	zsetFamily.with("zset of integers", integerShape, "ZScore", "ZRank", "ZAdd", "ZAddWith", "ZRem"),
	tiedFamily.with("zset of 200-byte members, equal scores", longTiedShape, "ZRank", "ZLexCount", "ZAdd"),
	setFamily.with("set of 200-byte members", longShape, "SIsMember", "SInter", "SAdd", "SRem"),
	setFamily.with("set of integers", integerShape, "SIsMember", "SRandMember", "SMembers", "SInter", "SUnionStore", "SAdd", "SRem", "SPop"),
}

type untunedBoard struct {
	name string
	shape
}

var untunedBoards = []untunedBoard{
	{"equal scores", tiedShape}, {"ascending scores", ascendingShape}, {"200-byte members, equal scores", longTiedShape},
}

func untunedBoardRows(b *bench, u untunedBoard) {
	n := b.n(untunedSize)
	// Members come in no order, and scores in their own.
	member := func(i int) string { return u.member(int(scatter(i) % (1 << 29))) }
	entry := func(i int) probe { return probe{key: member(i), score: u.score(i)} }
	name := fmt.Sprintf("untuned zset %v, %s: ", untunedSize, u.name)
	b.row(name+"insert", func() result {
		return board{}.insertRace(b, func() []probe { return generate(n, entry) }, times(1)).hurried().run()
	})
	b.row(name+"rank", func() result {
		return b.newBoard(n, entry).rankRace(b, picks(b, 20*thousand, n, member), times(1)).run()
	})
}

func integerBoardRows(b *bench) {
	n := b.n(million)
	numbers := filled(n, func(z *zset.Set[int, int64], i int) { must(z.Add(i, int64(score(i)))) })
	texts := filled(n, addToZSet)
	type player struct {
		id int
		probe
	}
	draw := picks(b, 50*thousand, n, func(i int) player { return player{i, b.probe(i)} })
	b.row("untuned zset 1M, integer members: change a score and rank", func() result {
		z, t := numbers(), texts()
		return newRace(b, draw, each(func(p player) int {
			must(z.Add(p.id, int64(p.score)))
			return readNumber(z.Rank(p.id))
		})).against("string members", times(1), each(func(p player) int {
			must(t.Add(p.key, p.score))
			return readNumber(t.Rank(p.key))
		})).run()
	})
}

func skewedKeyRows(b *bench) {
	n := b.n(million)
	ours, goCache, otterCache := b.loadedCache(openOurs(keyspace.Options{}), n), b.loadedCache(openGoCache, n), b.loadedCache(openOtter(0), n)
	row := func(name string, source func() func() int) {
		b.row("untuned keyspace 1M, "+name+": every core, one write in four", func() result {
			next := source()
			draw := picks(b, 200*thousand, n, func(int) probe { return b.oneWriteInFour(next()) })
			return newRace(b, draw, onEveryCore(ours().mixed)).
				against("go-cache", times(0.9), onEveryCore(goCache().mixed)).
				against("otter", times(0.9), onEveryCore(otterCache().mixed)).run()
		})
	}
	row("Zipf keys", func() func() int { return b.zipf(n) })
	row("one hot key", func() func() int { return func() int { return 0 } })

	b.row("untuned keyspace, one hot key: Incr on every core", func() result {
		db := b.newDB(keyspace.Options{})
		incr := each(func(struct{}) int { return int(must(db.Incr("hot"))) })
		return newRace(b, repeats(b.n(50*thousand)), onEveryCore(incr)).
			againstServers(times(1), readReply, func(struct{}) command { return command{"INCR", "hot"} }).run()
	})
}

func cityRows(b *bench) {
	const data = "untuned, 1M in one city"
	city := sync.OnceValue(func() *atlas {
		return b.newAtlas(generate(b.n(million), func(i int) keyspace.Place {
			return keyspace.Place{Member: key(i), Point: b.near(geo.Point{Lng: 114.06, Lat: 22.54}, 0.3, 0.3)}
		}))
	})
	searchRows(b, data, city, 100*geo.Meter, thousand, times(1), times(0.8))
	nearestRows(b, data, city, 300*geo.Meter, 2*hundred, times(1), times(0.8))

	// Each step takes a courier up to 50 m from where it was.
	type step struct {
		keyspace.Place
		from geo.Point
	}
	steps := func(a *atlas) func() []step {
		return picks(b, 10*thousand, len(a.places), func(i int) step {
			from := a.places[i].Point
			a.places[i].Point = b.near(from, 0.001, 0.001)
			return step{keyspace.Place{Member: key(i), Point: a.places[i].Point}, from}
		})
	}
	b.row("geo "+data+": move a courier", func() result {
		a := city()
		return newRace(b, steps(a), each(func(s step) int { return count(must(a.index.Add(s.Member, s.Point))) })).
			against("rtree", times(0.8), each(func(s step) int {
				from, to := [2]float64{s.from.Lng, s.from.Lat}, [2]float64{s.Point.Lng, s.Point.Lat}
				a.tree.Replace(from, from, s.Member, to, to, s.Member)
				return a.tree.Len() - len(a.places)
			})).run()
	})
	b.row("keyspace geo "+data+": move a courier", func() result {
		a := city()
		return newRace(b, steps(a), each(func(s step) int { return must(a.db.GeoAdd("geo", s.Place)) })).
			againstServers(times(1), readReply, func(s step) command { return geoAddCommand(s.Place) }).run()
	})
}
