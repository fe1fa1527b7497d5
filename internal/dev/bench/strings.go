package main

import (
	"fmt"
	"sync"

	"github.com/maypok86/otter/v2"
	gocache "github.com/patrickmn/go-cache"
	"github.com/tidwall/buntdb"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A cache is a store of strings with a TTL, as loops over its own methods.
type cache struct {
	get loop[string]
	// mixed writes the probes that have a value, and reads the others. Their
	// order varies between cores, so it sums lengths and not contents.
	mixed loop[probe]
}

// loadedCache returns a lazy cache of n keys.
func (b *bench) loadedCache(open func(*bench) cache, n int) func() cache {
	return sync.OnceValue(func() cache {
		c := open(b)
		c.mixed(generate(n, func(i int) probe { return probe{key: key(i), value: value(i)} }))
		return c
	})
}

func stringRows(b *bench, s size) {
	n := b.n(s)
	ours, goCache := b.loadedCache(openOurs, n), b.loadedCache(openGoCache, n)
	otterCache, bunt := b.loadedCache(openOtter, n), b.loadedCache(openBunt, n)
	const ops = 200 * thousand

	b.row(fmt.Sprintf("keyspace %v: Get with a TTL", s), func() result {
		return newRace(b, picks(b, ops, n, key), ours().get).
			against("go-cache", times(0.9), goCache().get).
			against("otter", times(0.9), otterCache().get).
			against("BuntDB", times(4), bunt().get).run()
	})
	b.row(fmt.Sprintf("keyspace %v: Set with a TTL", s), func() result {
		return newRace(b, picks(b, ops, n, b.probe), ours().mixed).
			against("go-cache", times(0.9), goCache().mixed).
			against("otter", times(0.9), otterCache().mixed).
			against("BuntDB", times(4), bunt().mixed).run()
	})
	b.row(fmt.Sprintf("keyspace %v: every core, one write in four", s), func() result {
		return newRace(b, picks(b, 2*ops, n, b.oneWriteInFour), onEveryCore(ours().mixed)).
			against("go-cache", times(2), onEveryCore(goCache().mixed)).
			against("otter", goal{}, onEveryCore(otterCache().mixed)).
			against("BuntDB", times(4), onEveryCore(bunt().mixed)).run()
	})
}

func (b *bench) oneWriteInFour(i int) probe {
	if b.rand.IntN(4) == 0 {
		return b.probe(i)
	}
	return probe{key: key(i)}
}

// readLength reads a value that another core may have replaced.
func readLength(s string) int { return len(s) + count(read(s) == 0) }

func openOurs(b *bench) cache {
	db := b.newDB(keyspace.Options{})
	return cache{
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

func openGoCache(*bench) cache {
	c := gocache.New(ttl, 0)
	return cache{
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

func newOtter(b *bench) *otter.Cache[string, string] {
	c := otter.Must(&otter.Options[string, string]{ExpiryCalculator: otter.ExpiryWriting[string, string](ttl)})
	b.cleanups = append(b.cleanups, func() { c.StopAllGoroutines() })
	return c
}

func openOtter(b *bench) cache {
	c := newOtter(b)
	return cache{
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

func openBunt(b *bench) cache {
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
	return cache{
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
