package main

import (
	"fmt"
	"sync"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/hashmap"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
	"github.com/cinnabar/cinnabar/set"
)

// What a command may cost beyond the standalone call. A pair is one command
// that copies its argument and one that does not.
var (
	plainOverhead = slowerBy(60, 0.1)
	copyOverhead  = slowerBy(120, 0.1)
	pairOverhead  = slowerBy(120+60, 0.1)
)

// overhead declares the rows that compare commands with standalone calls. Both
// sides pay for one indirect call, which leaves their difference as it is.
type overhead struct {
	*bench
	size size
}

func overheadRows(b *bench, s size) {
	o := overhead{b, s}
	o.zsetRows()
	o.setRows()
	o.hashRows()
	o.listRows()
	o.bitmapRows()
}

const overheadOps = 100 * thousand

// twins are two standalone structures with the same contents, for two entrants.
type twins[C any] [2]func() *C

func filledTwins[C any](n int, add func(*C, int)) twins[C] {
	return twins[C]{filled(n, add), filled(n, add)}
}

// versus is the row for one command, on the fixtures db and alone. The standalone
// call also runs under a mutex, which is the least that sharing it could cost.
func versus[T, C any](o overhead, name string, g goal, draw func() []T, db func() *keyspace.DB, alone twins[C],
	viaDB func(*keyspace.DB, T) int, direct func(*C, T) int,
) {
	var mu sync.Mutex
	locked := func(c *C, in T) int {
		mu.Lock()
		defer mu.Unlock()
		return direct(c, in)
	}
	o.row(fmt.Sprintf("overhead %v: %s", o.size, name), func() result {
		return newRace(o.bench, draw, on(db(), viaDB)).
			against("standalone", g, on(alone[0](), direct)).
			against("under a mutex", goal{}, on(alone[1](), locked)).run()
	})
}

// on makes a loop of work on one fixture.
func on[C, T any](fixture C, work func(C, T) int) loop[T] {
	return func(inputs []T) (sum int) {
		for _, in := range inputs {
			sum += work(fixture, in)
		}
		return sum
	}
}

// filledDB returns a lazy DB that add has been called on n times.
func (b *bench) filledDB(n int, add func(db *keyspace.DB, i int)) func() *keyspace.DB {
	return sync.OnceValue(func() *keyspace.DB { return fill(b.newDB(keyspace.Options{}), n, add) })
}

func zadd(db *keyspace.DB, i int) { must(db.ZAdd("zset", keyspace.Z{Member: key(i), Score: score(i)})) }
func sadd(db *keyspace.DB, i int) { must(db.SAdd("set", key(i))) }
func hset(db *keyspace.DB, i int) {
	must(db.HSet("hash", keyspace.Field{Name: key(i), Value: value(i)}))
}
func rpush(db *keyspace.DB, i int)     { must(db.RPush("list", value(i))) }
func setString(db *keyspace.DB, i int) { check(db.Set(key(i), value(i), 0)) }

func addToSet(s *set.Set[string], i int)             { s.Add(key(i)) }
func addToMap(m *hashmap.Map[string, string], i int) { m.Set(key(i), value(i)) }
func addToList(l *list.List[string], i int)          { l.PushBack(value(i)) }

func (o overhead) zsetRows() {
	n := o.n(o.size)
	db, z := o.filledDB(n, zadd), filledTwins(n, addToZSet)
	members, probes := picks(o.bench, overheadOps, n, key), picks(o.bench, overheadOps/2, n, o.probe)
	zscore := func(db *keyspace.DB, m string) int { s, _, _ := db.ZScore("zset", m); return int(s) }
	directScore := func(z *sortedSet, m string) int { s, _ := z.Score(m); return int(s) }
	change := func(db *keyspace.DB, p probe) int {
		return must(db.ZAdd("zset", keyspace.Z{Member: p.key, Score: p.score}))
	}

	versus(o, "ZScore", plainOverhead, members, db, z, zscore, directScore)
	versus(o, "ZRank", plainOverhead, members, db, z,
		func(db *keyspace.DB, m string) int { r, _, _ := db.ZRank("zset", m); return r },
		func(z *sortedSet, m string) int { r, _ := z.Rank(m); return r })
	versus(o, "ZAdd, changing a score", plainOverhead, probes, db, z, change,
		func(z *sortedSet, p probe) int { return count(must(z.Add(p.key, p.score))) })
	versus(o, "ZIncrBy", plainOverhead, members, db, z,
		func(db *keyspace.DB, m string) int { return int(must(db.ZIncrBy("zset", m, 1))) },
		func(z *sortedSet, m string) int { return int(must(z.IncrBy(m, 1))) })
	readAll := func(page []keyspace.Z) (sum int) {
		for _, e := range page {
			sum += read(e.Member) + int(e.Score)
		}
		return sum
	}
	versus(o, "ZRange of 100, into a slice", copyOverhead, picks(o.bench, 10*thousand, n-99, index), db, z,
		func(db *keyspace.DB, r int) int { return readAll(must(db.ZRange("zset", r, r+99))) },
		func(z *sortedSet, r int) int {
			page := make([]keyspace.Z, 0, 100)
			for m, s := range z.Range(r, r+99) {
				page = append(page, keyspace.Z{Member: m, Score: s})
			}
			escaped = page
			return readAll(escaped)
		})
	expiring := func() *keyspace.DB { must(db().Expire("zset", ttl)); return db() }
	versus(o, "ZScore with a TTL", copyOverhead, members, expiring, z, zscore, directScore)

	if o.size < million {
		return
	}
	o.row(fmt.Sprintf("overhead %v: ZAdd in an Update", o.size), func() result {
		inside, outside, keys := db(), o.filledDB(n, zadd)(), []string{"zset"}
		must(inside.Persist("zset"))
		return newRace(o.bench, probes, each(func(p probe) (added int) {
			check(inside.Update(keys, func(tx *keyspace.Tx) (err error) {
				added, err = tx.ZAdd("zset", keyspace.Z{Member: p.key, Score: p.score})
				return err
			}))
			return added
		})).against("outside it", goal{}, on(outside, change)).run()
	})
}

// escaped puts a slice on the heap, where a function's result would be.
var escaped []keyspace.Z

func (o overhead) setRows() {
	n := o.n(o.size)
	db, s := o.filledDB(n, sadd), filledTwins(n, addToSet)
	versus(o, "SIsMember", plainOverhead, picks(o.bench, overheadOps, n, key), db, s,
		func(db *keyspace.DB, m string) int { return count(must(db.SIsMember("set", m))) },
		func(s *set.Set[string], m string) int { return count(s.Contains(m)) })
	absent := picks(o.bench, overheadOps, n, func(i int) string { return key(n + i) })
	versus(o, "SAdd and SRem", pairOverhead, absent, db, s,
		func(db *keyspace.DB, m string) int { return must(db.SAdd("set", m)) + must(db.SRem("set", m)) },
		func(s *set.Set[string], m string) int { return count(s.Add(m)) + count(s.Remove(m)) })
}

func (o overhead) hashRows() {
	n := o.n(o.size)
	db, h := o.filledDB(n, hset), filledTwins(n, addToMap)
	versus(o, "HGet", plainOverhead, picks(o.bench, overheadOps, n, key), db, h,
		func(db *keyspace.DB, f string) int { v, _, _ := db.HGet("hash", f); return read(v) },
		func(h *hashmap.Map[string, string], f string) int { v, _ := h.Get(f); return read(v) })
	versus(o, "HSet, replacing a value", copyOverhead, picks(o.bench, overheadOps, n, o.probe), db, h,
		func(db *keyspace.DB, p probe) int {
			return must(db.HSet("hash", keyspace.Field{Name: p.key, Value: p.value}))
		},
		func(h *hashmap.Map[string, string], p probe) int { return count(h.Set(p.key, p.value)) })
}

func (o overhead) listRows() {
	n := o.n(o.size)
	db, l := o.filledDB(n, rpush), filledTwins(n, addToList)
	versus(o, "LIndex", copyOverhead, picks(o.bench, overheadOps, n, index), db, l,
		func(db *keyspace.DB, i int) int { v, _, _ := db.LIndex("list", i); return read(v) },
		func(l *list.List[string], i int) int { v, _ := l.At(i); return read(v) })
	versus(o, "RPush and LPop", pairOverhead, picks(o.bench, overheadOps, n, value), db, l,
		func(db *keyspace.DB, v string) int {
			must(db.RPush("list", v))
			v, _, _ = db.LPop("list")
			return read(v)
		},
		func(l *list.List[string], v string) int {
			l.PushBack(v)
			v, _ = l.PopFront()
			return read(v)
		})
}

func (o overhead) bitmapRows() {
	n := o.n(o.size)
	db := o.filledDB(n, func(db *keyspace.DB, i int) { must(db.SetBit("bits", uint32(i), i%2 == 0)) })
	bits := filledTwins(n, func(m *bitmap.Bitmap, i int) { m.SetBit(uint32(i), i%2 == 0) })
	versus(o, "GetBit", plainOverhead, picks(o.bench, overheadOps, n, index), db, bits,
		func(db *keyspace.DB, i int) int { return count(must(db.GetBit("bits", uint32(i)))) },
		func(m *bitmap.Bitmap, i int) int { return count(m.GetBit(uint32(i))) })
	versus(o, "SetBit", plainOverhead, picks(o.bench, overheadOps, 2*n, index), db, bits,
		func(db *keyspace.DB, i int) int { return count(must(db.SetBit("bits", uint32(i/2), i%2 == 0))) },
		func(m *bitmap.Bitmap, i int) int { return count(m.SetBit(uint32(i/2), i%2 == 0)) })
}
