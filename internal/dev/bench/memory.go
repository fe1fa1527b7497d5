package main

import (
	"fmt"
	"math"
	"runtime"
	"time"

	bytedance "github.com/bytedance/gopkg/collection/zset"
	gocache "github.com/patrickmn/go-cache"
	"github.com/puzpuzpuz/xsync/v4"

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

func (b *bench) newFootprint(n int, limit float64, ours func() any) *footprint {
	f := &footprint{b: b, n: n}
	f.unit, f.ours = byteCount, single("cinnabar", atMost(limit, byteCount), f.weigh(ours))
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

func (f *footprint) againstServers(commands int, cmd func(i int) command) *footprint {
	for _, s := range f.b.servers {
		s.do("FLUSHALL", "SYNC")
		before := s.usedMemory()
		s.send(commands, cmd, nil)
		f.peers = append(f.peers, single(s.name, goal{}, (s.usedMemory()-before)/float64(f.n)))
		s.do("FLUSHALL", "SYNC")
	}
	return f
}

// plainDB returns a DB that does not outlive its row, as those of [bench.newDB] do.
func plainDB() *keyspace.DB { return must(keyspace.New(keyspace.Options{})) }

func setExpiring(db *keyspace.DB, i int)   { check(db.Set(key(i), value(i), ttl)) }
func setCommand(i int) command             { return command{"SET", key(i), value(i)} }
func addToGoCache(c *gocache.Cache, i int) { c.Set(key(i), value(i), ttl) }

func memoryRows(b *bench) {
	n := b.n(million)
	inDB := func(n int, add func(*keyspace.DB, int)) func() any {
		return func() any { return fill(plainDB(), n, add) }
	}
	row := func(name string, measure func() *footprint) {
		b.row("memory: "+name, func() result { return measure().result })
	}
	saddCommand := func(i int) command { return command{"SADD", "set", key(i)} }

	row("1M string keys, each", func() *footprint {
		return b.newFootprint(n, 80, inDB(n, setString)).againstServers(n, setCommand).
			against("xsync.Map", func() any {
				return fill(xsync.NewMap[string, string](), n, func(m *xsync.Map[string, string], i int) { m.Store(key(i), value(i)) })
			})
	})
	row("1M string keys with a TTL, each", func() *footprint {
		return b.newFootprint(n, 100, inDB(n, setExpiring)).
			againstServers(n, func(i int) command { return append(setCommand(i), "EX", int(ttl.Seconds())) }).
			against("go-cache", func() any { return fill(gocache.New(ttl, 0), n, addToGoCache) }).
			against("otter", func() any {
				c := newOtter(b)
				for i := range n {
					c.Set(key(i), value(i))
				}
				c.CleanUp()
				return c
			})
	})
	row("zset of 1M, a member", func() *footprint {
		return b.newFootprint(n, 80, func() any { return fill(new(sortedSet), n, addToZSet) }).againstServers(n, zaddCommand).
			against("bytedance", func() any { return fill(bytedance.NewFloat64(), n, addToBytedance) })
	})
	row("keyspace zset of 1M, a member", func() *footprint { return b.newFootprint(n, 80, inDB(n, zadd)) })
	row("set of 1M strings, a member", func() *footprint {
		return b.newFootprint(n, 50, func() any { return fill(new(set.Set[string]), n, addToSet) }).againstServers(n, saddCommand)
	})
	row("keyspace set of 1M strings, a member", func() *footprint { return b.newFootprint(n, 50, inDB(n, sadd)) })
	row("keyspace set of 1M integer ids, a member", func() *footprint {
		return b.newFootprint(n, 20, inDB(n, func(db *keyspace.DB, i int) { must(db.SAdd("set", integerID(i))) })).
			againstServers(n, func(i int) command { return command{"SADD", "set", integerID(i)} })
	})
	row("100k hashes of 10 short fields, each", func() *footprint {
		n := b.n(100 * thousand)
		field := func(i int) keyspace.Field {
			return keyspace.Field{Name: numbered("field0", i%10), Value: numbered("v0000000", i)}
		}
		return b.newFootprint(n, 400, inDB(10*n, func(db *keyspace.DB, i int) { must(db.HSet(key(i/10), field(i))) })).
			againstServers(10*n, func(i int) command { return command{"HSET", key(i / 10), field(i).Name, field(i).Value} })
	})
	offsets := generate(1000, func(int) uint32 { return b.rand.Uint32N(math.MaxUint32 / uint32(b.shrink)) })
	row("1,000 bits scattered over 2^32", func() *footprint {
		return b.newFootprint(1, 64<<10, func() any {
			return fill(new(bitmap.Bitmap), len(offsets), func(m *bitmap.Bitmap, i int) { m.SetBit(offsets[i], true) })
		}).againstServers(len(offsets), func(i int) command { return command{"SETBIT", "bits", offsets[i], 1} })
	})
	row("keyspace, 1,000 bits scattered over 2^32", func() *footprint {
		db := plainDB()
		return b.newFootprint(1, 64<<10, func() any {
			return fill(db, len(offsets), func(db *keyspace.DB, i int) { must(db.SetBit("bits", offsets[i], true)) })
		})
	})
	row("an empty DB", func() *footprint {
		return b.newFootprint(100, 64<<10, func() any { return generate(100, func(int) *keyspace.DB { return plainDB() }) })
	})
}

// releaseRows measure what is left of the peak once 99% of the elements are gone.
func releaseRows(b *bench) {
	n := b.n(million)
	row := func(name string, measure func(atPeak func()) (keep any)) {
		b.row("memory left: "+name, func() result {
			base, peak := liveHeap(), 0.0
			keep := measure(func() { peak = liveHeap() })
			left := (liveHeap() - base) / (peak - base)
			runtime.KeepAlive(keep)
			return result{unit: percent, ours: single("cinnabar", atMost(0.05, percent), left)}
		})
	}
	for _, c := range containers {
		row(c.name+", 99% of 1M deleted", func(atPeak func()) any {
			ops := c.filled(b, n)
			atPeak()
			for _, i := range b.rand.Perm(n) {
				if i%100 != 0 {
					ops.remove(c.element(i))
				}
			}
			return ops
		})
	}
	row("keyspace, 99% of 1M expired", func(atPeak func()) any {
		db := fill(b.newDB(keyspace.Options{}), n, setExpiring)
		atPeak()
		for i := range n {
			if i%100 != 0 {
				must(db.Expire(key(i), 20*time.Millisecond))
			}
		}
		for done := reclaimed(db, n-(n+99)/100); !done(); {
			time.Sleep(10 * time.Millisecond)
		}
		return db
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
