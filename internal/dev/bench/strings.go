package main

import (
	"fmt"
	"sync"

	"github.com/VictoriaMetrics/fastcache"
	"github.com/maypok86/otter/v2"
	gocache "github.com/patrickmn/go-cache"
	"github.com/tidwall/buntdb"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A stringCache is a store of strings with a TTL, as loops over its own methods.
type stringCache struct {
	get loop[string]
	// mixed writes the probes that have a value, and reads the others. Their
	// order varies between cores, so it sums lengths and not contents.
	mixed loop[probe]
}

// loadedCache returns a lazy cache of n keys.
func (b *bench) loadedCache(open func(*bench) stringCache, n int) func() stringCache {
	return sync.OnceValue(func() stringCache {
		c := open(b)
		c.mixed(generate(n, func(i int) probe { return probe{key: key(i), value: value(i)} }))
		return c
	})
}

func stringRows(b *bench, s size) {
	n := b.n(s)
	ours, goCache := b.loadedCache(openOurs(keyspace.Options{}), n), b.loadedCache(openGoCache, n)
	otterCache, fast, bunt := b.loadedCache(openOtter(0), n), b.loadedCache(openFastcache, n), b.loadedCache(openBunt, n)
	const ops, fastName = 100 * thousand, "fastcache (no TTL)"

	b.row(fmt.Sprintf("keyspace %v: Get with a TTL", s), func() result {
		r := newRace(b, picks(b, ops, n, key), ours().get).against("go-cache", times(0.9), goCache().get).
			against("otter", times(0.9), otterCache().get).against(fastName, times(0.9), fast().get)
		if s < million { // where it would take longer than the rest together
			r.against("BuntDB", goal{}, bunt().get)
		}
		return r.run()
	})
	b.row(fmt.Sprintf("keyspace %v: Set with a TTL", s), func() result {
		r := newRace(b, picks(b, ops, n, b.probe), ours().mixed).against("go-cache", times(1), goCache().mixed).
			against("otter", times(1), otterCache().mixed).against(fastName, times(1), fast().mixed)
		if s < million {
			r.against("BuntDB", goal{}, bunt().mixed)
		}
		return r.run()
	})
	everyCore := func(how string, ours, otterCache func() stringCache) {
		b.row(fmt.Sprintf("keyspace %v: every core, one write in four, %s", s, how), func() result {
			return newRace(b, picks(b, 3*ops, n, b.oneWriteInFour), onEveryCore(ours().mixed)).
				against("go-cache", times(2), onEveryCore(goCache().mixed)).
				against("otter", times(1), onEveryCore(otterCache().mixed)).
				against(fastName, goal{}, onEveryCore(fast().mixed)).run()
		})
	}
	everyCore("no bound", ours, otterCache)
	// Every key fits, so that the answers agree. The bounded suite has the rows that evict.
	roomy := keyspace.Options{MaxMemory: 1 << 30, Eviction: keyspace.AllKeysLRU}
	everyCore("within an LRU bound, which go-cache lacks", b.loadedCache(openOurs(roomy), n), b.loadedCache(openOtter(2*n), n))
}

func (b *bench) oneWriteInFour(i int) probe {
	if b.rand.IntN(4) == 0 {
		return b.probe(i)
	}
	return probe{key: key(i)}
}

// readLength reads a value that another core may have replaced.
func readLength[S string | []byte](s S) int { return len(s) + count(read(s) == 0) }

func openOurs(opts keyspace.Options) func(*bench) stringCache {
	return func(b *bench) stringCache { return loopsOnDB(b.newDB(opts)) }
}

func loopsOnDB(db *keyspace.DB) stringCache {
	return stringCache{
		get: func(keys []string) (sum int) {
			for _, k := range keys {
				v, _, _ := db.Get(k)
				sum += read(v)
			}
			return sum
		},
		mixed: func(probes []probe) (sum int) {
			for _, p := range probes {
				if p.value != "" {
					check(db.Set(p.key, p.value, ttl))
				} else {
					v, _, _ := db.Get(p.key)
					sum += readLength(v)
				}
			}
			return sum
		},
	}
}

func openGoCache(*bench) stringCache {
	c := gocache.New(ttl, 0)
	return stringCache{
		get: func(keys []string) (sum int) {
			for _, k := range keys {
				v, _ := c.Get(k)
				sum += read(v.(string))
			}
			return sum
		},
		mixed: func(probes []probe) (sum int) {
			for _, p := range probes {
				if p.value != "" {
					c.Set(p.key, p.value, ttl)
				} else {
					v, _ := c.Get(p.key)
					sum += readLength(v.(string))
				}
			}
			return sum
		},
	}
}

// newOtter returns a cache of at most so many keys, or with no bound for zero.
func newOtter(b *bench, most int) *otter.Cache[string, string] {
	c := otter.Must(&otter.Options[string, string]{MaximumSize: most, ExpiryCalculator: otter.ExpiryWriting[string, string](ttl)})
	b.cleanups = append(b.cleanups, func() { c.StopAllGoroutines() })
	return c
}

func openOtter(most int) func(*bench) stringCache {
	return func(b *bench) stringCache { return loopsOnOtter(newOtter(b, most)) }
}

func loopsOnOtter(c *otter.Cache[string, string]) stringCache {
	return stringCache{
		get: func(keys []string) (sum int) {
			for _, k := range keys {
				v, _ := c.GetIfPresent(k)
				sum += read(v)
			}
			return sum
		},
		mixed: func(probes []probe) (sum int) {
			for _, p := range probes {
				if p.value != "" {
					c.Set(p.key, p.value)
				} else {
					v, _ := c.GetIfPresent(p.key)
					sum += readLength(v)
				}
			}
			return sum
		},
	}
}

// newFastcache returns a ring with room for all that a group writes, since it drops its oldest entries.
func newFastcache(b *bench) *fastcache.Cache {
	c := fastcache.New(512 << 20)
	b.cleanups = append(b.cleanups, c.Reset)
	return c
}

// openFastcache reads into one buffer, which spares it an allocation.
func openFastcache(b *bench) stringCache {
	c := newFastcache(b)
	return stringCache{
		get: func(keys []string) (sum int) {
			var v []byte
			for _, k := range keys {
				v = c.Get(v[:0], []byte(k))
				sum += read(v)
			}
			return sum
		},
		mixed: func(probes []probe) (sum int) {
			var v []byte
			for _, p := range probes {
				if p.value != "" {
					c.Set([]byte(p.key), []byte(p.value))
				} else {
					v = c.Get(v[:0], []byte(p.key))
					sum += readLength(v)
				}
			}
			return sum
		},
	}
}

func openBunt(b *bench) stringCache {
	db := must(buntdb.Open(":memory:"))
	b.cleanups = append(b.cleanups, func() { db.Close() })
	expiring := &buntdb.SetOptions{Expires: true, TTL: ttl}
	get := func(k string) (v string) {
		check(db.View(func(tx *buntdb.Tx) (err error) {
			v, err = tx.Get(k)
			return err
		}))
		return v
	}
	return stringCache{
		get: each(func(k string) int { return read(get(k)) }),
		mixed: each(func(p probe) int {
			if p.value == "" {
				return readLength(get(p.key))
			}
			check(db.Update(func(tx *buntdb.Tx) error {
				_, _, err := tx.Set(p.key, p.value, expiring)
				return err
			}))
			return 0
		}),
	}
}
