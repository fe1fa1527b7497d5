package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/VictoriaMetrics/fastcache"
	bytedance "github.com/bytedance/gopkg/collection/zset"
	gocache "github.com/patrickmn/go-cache"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/set"
)

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // the first only ages pools and queues cleanups
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// A footprint compares the bytes that entrants take for each of n elements.
type footprint struct {
	b *bench
	n int
	result
}

func (b *bench) newFootprint(n int, limit goal, ours func() any) *footprint {
	f := &footprint{b: b, n: n}
	f.unit, f.ours = byteCount, single("cinnabar", limit, f.weigh(ours))
	return f
}

func (f *footprint) weigh(build func() any) float64 {
	before := liveHeap()
	built := build()
	after := liveHeap()
	if db, ok := built.(*keyspace.DB); ok {
		db.Close() // now, and not during the next weighing
	}
	runtime.KeepAlive(built)
	return (after - before) / float64(f.n)
}

func (f *footprint) against(name string, build func() any) *footprint {
	f.peers = append(f.peers, single(name, goal{}, f.weigh(build)))
	return f
}

func (f *footprint) againstServers(g goal, commands int, cmd func(i int) command) *footprint {
	weighed := make([]series, len(f.b.servers))
	f.b.onServers(func(i int, s *server) {
		s.send(min(commands, 500), cmd, nil) // what a server sets up on first use is no part of the data
		s.do("FLUSHALL", "SYNC")
		before := s.usedMemory()
		s.send(commands, cmd, nil)
		weighed[i] = single(s.name, g, (s.usedMemory()-before)/float64(f.n))
		s.do("FLUSHALL", "SYNC")
	})
	f.peers = append(f.peers, weighed...)
	return f
}

// plainDB returns a DB that does not outlive its row, as those of [bench.newDB] do.
func plainDB() *keyspace.DB { return must(keyspace.New(keyspace.Options{})) }

func setExpiring(db *keyspace.DB, i int)   { check(db.Set(key(i), value(i), ttl)) }
func setCommand(i int) command             { return command{"SET", key(i), value(i)} }
func addToGoCache(c *gocache.Cache, i int) { c.Set(key(i), value(i), ttl) }

func inDB(n int, add func(*keyspace.DB, int)) func() any {
	return func() any { return fill(plainDB(), n, add) }
}

func memoryRows(b *bench) {
	n := b.n(million)
	row := func(name string, measure func() *footprint) {
		b.row("memory: "+name, func() result { return measure().result })
	}
	for _, length := range []int{8, 14, 16, 24, 32, 40} {
		key := func(i int) string { return numbered("k"+strings.Repeat("0", length-1), i) }
		row(fmt.Sprintf("1M string keys of %d bytes, each", length), func() *footprint {
			return b.newFootprint(n, goal{}, inDB(n, func(db *keyspace.DB, i int) { check(db.Set(key(i), value(i), 0)) })).
				againstServers(times(1.25), n, func(i int) command { return command{"SET", key(i), value(i)} })
		})
		row(fmt.Sprintf("1M string keys of %d bytes with a TTL, each", length), func() *footprint {
			return b.newFootprint(n, goal{}, inDB(n, func(db *keyspace.DB, i int) { check(db.Set(key(i), value(i), ttl)) })).
				againstServers(times(1.25), n, func(i int) command { return command{"SET", key(i), value(i), "EX", int(ttl.Seconds())} })
		})
	}
	row("1M string keys with a TTL, beside Go caches", func() *footprint {
		f := b.newFootprint(n, goal{}, inDB(n, setExpiring)).
			against("go-cache", func() any { return fill(gocache.New(ttl, 0), n, addToGoCache) }).
			against("otter", func() any {
				c := newOtter(b, 0)
				for i := range n {
					c.Set(key(i), value(i))
				}
				c.CleanUp()
				return c
			})
		index := f.weigh(func() any {
			return fill(newFastcache(b), n, func(c *fastcache.Cache, i int) { c.Set([]byte(key(i)), []byte(value(i))) })
		})
		entry := 4 + len(key(0)) + len(value(0)) // in its ring, which is outside the heap
		f.peers = append(f.peers, single("fastcache (no TTL)", goal{}, index+float64(entry)))
		return f
	})
	row("list of 1M JSON log lines, which the servers compress, a line", func() *footprint {
		compress := func(depth int) {
			b.sendAll(1, func(int) command { return command{"CONFIG", "SET", "list-compress-depth", depth} })
		}
		compress(1)
		defer compress(0)
		return b.weighShape(holding{listFiller, int(million), logLines}, million)
	})
	row("zset.Set of 1M, a member", func() *footprint {
		return b.newFootprint(n, goal{}, func() any { return fill(new(sortedSet), n, addToZSet) }).againstServers(times(1), n, zaddCommand).
			against("bytedance", func() any { return fill(bytedance.NewFloat64(), n, addToBytedance) })
	})
	row("set.Set of 1M strings, a member", func() *footprint {
		return b.newFootprint(n, goal{}, func() any { return fill(new(set.Set[string]), n, addToSet) }).
			againstServers(goal{}, n, func(i int) command { return command{"SADD", "set", key(i)} })
	})
	small := atMost(64<<10, byteCount)
	offsets := generate(1000, func(int) uint32 { return b.rand.Uint32N(math.MaxUint32 / uint32(b.shrink)) })
	row("bitmap.Bitmap of 1,000 bits scattered over 2^32", func() *footprint {
		return b.newFootprint(1, small, func() any {
			return fill(new(bitmap.Bitmap), len(offsets), func(m *bitmap.Bitmap, i int) { m.SetBit(offsets[i], true) })
		})
	})
	row("1,000 bits scattered over 2^32", func() *footprint {
		db := plainDB()
		return b.newFootprint(1, small, func() any {
			return fill(db, len(offsets), func(db *keyspace.DB, i int) { must(db.SetBit("bits", offsets[i], true)) })
		}).againstServers(goal{}, len(offsets), func(i int) command { return command{"SETBIT", "bits", offsets[i], 1} })
	})
	row("an empty DB", func() *footprint {
		return b.newFootprint(100, small, func() any { return generate(100, func(int) *keyspace.DB { return plainDB() }) })
	})
}

// A history fills a store and then takes 99% of it away, and calls weigh after each.
// It may call it once more, having also made a fresh store of what is left.
type history = func(weigh func(store any))

// releaseRows measure what is left of the peak once 99% of the elements are
// gone, and how far a DB's own estimate is from the heap at either time.
func releaseRows(b *bench) {
	n := b.n(million)
	row := func(name string, run history) {
		var estimates []float64
		b.row("memory left: "+name, func() result {
			base := liveHeap()
			var heaps []float64
			run(func(store any) {
				heap := liveHeap() - base
				if db, ok := store.(*keyspace.DB); ok && heap >= float64(4<<20/b.shrink) {
					estimates = append(estimates, math.Abs(float64(db.Stats().Bytes)/heap-1))
				}
				heaps = append(heaps, heap)
				runtime.KeepAlive(store)
			})
			limit := 0.05
			if len(heaps) > 2 {
				limit = max(limit, 1.3*(heaps[2]-heaps[1])/heaps[0])
			}
			return result{unit: percent, ours: single("cinnabar", atMost(limit, percent), heaps[1]/heaps[0])}
		})
		if len(estimates) > 0 {
			b.row("memory left: "+name+", worst error of Stats.Bytes", func() result {
				return result{unit: percent, ours: single("cinnabar", atMost(0.15, percent), slices.Max(estimates))}
			})
		}
	}
	most := func(do func(i int)) {
		for _, i := range b.rand.Perm(n) {
			if i%100 != 0 {
				do(i)
			}
		}
	}
	for _, c := range standaloneContainers {
		row(c.name+", 99% of 1M deleted", func(weigh func(any)) {
			ops := c.filled(b, n)
			weigh(ops)
			most(func(i int) { ops.remove(c.element(i)) })
			weigh(ops)
			fresh := fill(c.open(b), ceilDiv(n, 100), func(ops containerOps, i int) { ops.add(c.element(100 * i)) })
			weigh([]containerOps{ops, fresh})
		})
	}
	inDB := func(name string, add, remove func(db *keyspace.DB, i int)) {
		row(name, func(weigh func(any)) {
			db := fill(plainDB(), n, add)
			defer db.Close()
			weigh(db)
			most(func(i int) { remove(db, i) })
			weigh(db)
		})
	}
	into := func(f filler) func(*keyspace.DB, int) {
		return func(db *keyspace.DB, i int) { f.add(db, "key", i, accountNames.text(i)) }
	}
	inDB("keys with TTLs, 99% of 1M deleted", setExpiring, func(db *keyspace.DB, i int) { must(db.Del(key(i))) })
	inDB("a key's set of integers, 99% of 1M deleted",
		func(db *keyspace.DB, i int) { must(db.SAdd("key", integerID(i))) },
		func(db *keyspace.DB, i int) { must(db.SRem("key", integerID(i))) })
	inDB("a key's list, 99% of 1M deleted", into(listFiller), func(db *keyspace.DB, _ int) { check(err3(db.LPop("key"))) })
	inDB("a key's set, 99% of 1M deleted", into(setFiller), func(db *keyspace.DB, i int) { must(db.SRem("key", accountNames.text(i))) })
	inDB("a key's zset, 99% of 1M deleted", into(zsetFiller), func(db *keyspace.DB, i int) { must(db.ZRem("key", accountNames.text(i))) })
	inDB("a key's hash, 99% of 1M deleted", into(hashFiller), func(db *keyspace.DB, i int) { must(db.HDel("key", "f"+strconv.Itoa(i))) })
	long := strings.Repeat("long", 500)
	inDB("100k long strings, 99% overwritten by short ones",
		func(db *keyspace.DB, i int) { check(db.Set(key(i%(n/10)), long, 0)) },
		func(db *keyspace.DB, i int) { check(db.Set(key(i%(n/10)), "short", 0)) })
	row("keyspace, 99% of 1M expired", func(weigh func(any)) {
		db := fill(plainDB(), n, setExpiring)
		defer db.Close()
		weigh(db)
		most(func(i int) { must(db.Expire(key(i), 20*time.Millisecond)) })
		for done := reclaimed(db, n-(n+99)/100); !done(); {
			time.Sleep(10 * time.Millisecond)
		}
		weigh(db)
	})
}

// reclaimed returns a test for db having reclaimed n expired keys, which fails
// the row if that takes over a minute.
func reclaimed(db *keyspace.DB, n int) func() bool {
	start := time.Now()
	return func() bool {
		got := db.Stats().Expiries
		if time.Since(start) > time.Minute {
			check(fmt.Errorf("only %d of %d expired keys are reclaimed after a minute", got, n))
		}
		return got >= int64(n)
	}
}
