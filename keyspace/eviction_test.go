package keyspace_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

// noise is text that no form can compress or abbreviate.
func noise(seed, n int) string {
	b, x := make([]byte, n), uint64(seed)*2654435761+1
	for i := range b {
		x = x*6364136223846793005 + 1442695040888963407
		b[i] = byte(x >> 56)
	}
	return string(b)
}

// A reader that keeps every other key fresher than the write must not turn
// eviction on the write, nor make it take more than the write needs.
func TestALargeWriteEvictsOnlyWhatItNeeds(t *testing.T) {
	const maxMemory, keys = 4 << 20, 40_000
	for policyName, policy := range policies {
		db := newDB(t, keyspace.Options{MaxMemory: maxMemory, Eviction: policy})
		for i := range keys {
			check(db.Set(name("k", i), noise(i, 100), time.Hour))
		}
		var stop atomic.Bool
		var reader sync.WaitGroup
		reader.Go(func() {
			for i := 0; !stop.Load(); i++ {
				get(&db.Commands, name("k", i%keys))
			}
		})
		large := strings.Repeat("v", maxMemory*5/8)
		check(db.Set("large", large, time.Hour))
		stop.Store(true)
		reader.Wait()
		equal(t, policyName+": the write is there", get(&db.Commands, "large") == large, true)
		if bytes := db.Stats().Bytes; bytes > maxMemory || bytes < maxMemory-200 {
			t.Errorf("%s: it holds %d bytes of %d", policyName, bytes, maxMemory)
		}
	}
}

// growers add elements to a collection of each type, and take them out again.
var growers = map[string]struct {
	add, remove func(c *keyspace.Commands, key string, elements ...string) error
}{
	"list": {
		func(c *keyspace.Commands, key string, elements ...string) error {
			return errOf(c.RPush(key, elements...))
		},
		func(c *keyspace.Commands, key string, elements ...string) error {
			return errOf(c.RPopCount(key, len(elements)))
		},
	},
	"set": {
		func(c *keyspace.Commands, key string, elements ...string) error {
			return errOf(c.SAdd(key, elements...))
		},
		func(c *keyspace.Commands, key string, elements ...string) error {
			return errOf(c.SRem(key, elements...))
		},
	},
	"hash": {
		func(c *keyspace.Commands, key string, elements ...string) error {
			fields := make([]keyspace.Field, len(elements))
			for i, element := range elements {
				fields[i] = keyspace.Field{Name: element, Value: element}
			}
			return errOf(c.HSet(key, fields...))
		},
		func(c *keyspace.Commands, key string, elements ...string) error {
			return errOf(c.HDel(key, elements...))
		},
	},
	"zset": {
		func(c *keyspace.Commands, key string, elements ...string) error {
			members := make([]keyspace.Z, len(elements))
			for i, element := range elements {
				members[i] = keyspace.Z{Member: element, Score: float64(i)}
			}
			return errOf(c.ZAdd(key, members...))
		},
		func(c *keyspace.Commands, key string, elements ...string) error {
			return errOf(c.ZRem(key, elements...))
		},
	},
}

func TestTheEstimateHoldsAfterAnyHistory(t *testing.T) {
	elements := make([]string, 2400)
	for i := range elements {
		elements[i] = noise(i, 24)
	}
	for kind, g := range growers {
		for history, change := range map[string]func(db *keyspace.DB, key string, kept int){
			"a rollback": func(db *keyspace.DB, key string, kept int) {
				wantErr(t, "Update", db.Update([]string{key}, func(tx *keyspace.Tx) error {
					check(g.add(&tx.Commands, key, elements[kept:3*kept]...))
					return errAbort
				}), errAbort)
			},
			"deletions": func(db *keyspace.DB, key string, kept int) {
				check(g.add(&db.Commands, key, elements[kept:3*kept]...))
				check(g.remove(&db.Commands, key, elements[kept:3*kept]...))
			},
			"a copy": func(db *keyspace.DB, key string, kept int) {
				check(g.add(&db.Commands, key, elements[kept:2*kept]...))
				must(db.Copy(key, key+"'"))
				check(g.remove(&db.Commands, key, elements[kept:2*kept]...))
			},
		} {
			db := newDB(t, keyspace.Options{})
			base := liveHeap()
			for i := 0; db.Stats().Bytes < 4<<20; i++ {
				kept := []int{5, 5, 5, 30, 30, 150, 800}[i%7]
				check(g.add(&db.Commands, name("k", i), elements[:kept]...))
				change(db, name("k", i), kept)
			}
			if ratio := float64(liveHeap()-base) / float64(db.Stats().Bytes); ratio < 0.85 || ratio > 1.15 {
				t.Errorf("%s after %s: the heap is %.2f of the estimate", kind, history, ratio)
			}
			check(db.Close())
		}
	}
}

func TestAFullDBCanBeDrained(t *testing.T) {
	const maxMemory, jobs = 1 << 20, 2000
	db := newDB(t, keyspace.Options{MaxMemory: maxMemory})
	for i := range jobs {
		must(db.RPush("ready", noise(i, 50)))
		must(db.SAdd("new", noise(i, 50)))
		must(db.ZAdd("delayed", keyspace.Z{Member: noise(i, 50), Score: 1}))
	}
	fill(t, db, "k", 0)
	check(db.Rename("k0", "a name that is a good deal longer than the one that it had"))
	equal(t, "Expire", must(db.Expire("k1", time.Hour)), true)
	for i := range jobs {
		switch i % 3 {
		case 0:
			must2(db.LMove("ready", "running", list.Front, list.Back))
			equal(t, "claimed", len(must(db.ZClaimDue("delayed", time.Hour, 1))), 1)
		case 1:
			must(db.BLMove(context.Background(), "ready", "running", list.Front, list.Back))
			must(db.BZClaimDue(context.Background(), "delayed", time.Hour, 1))
		default:
			check(db.Update([]string{"ready", "running"}, func(tx *keyspace.Tx) error {
				job, _ := must2(tx.LPop("ready"))
				return errOf(tx.RPush("running", job))
			}))
		}
		if i < 100 {
			equal(t, "SMove", must(db.SMove("new", "seen", noise(i, 50))), true)
		}
	}
	equal(t, "moved", must(db.LLen("running")), jobs)

	var err error // the reserve is no way round the bound
	for i := 0; err == nil && i < jobs; i++ {
		_, _, err = db.LMove("running", name(strings.Repeat("worker", 20), i), list.Front, list.Back)
	}
	wantErr(t, "moves to ever more keys", err, keyspace.ErrOutOfMemory)
	if bytes := db.Stats().Bytes; bytes > maxMemory+reserve(maxMemory) {
		t.Errorf("it holds %d bytes", bytes)
	}
}

func TestWhatHasExpiredGoesFirst(t *testing.T) {
	const maxMemory = 8 << 20
	large := strings.Repeat("v", maxMemory/2)
	for what, write := range map[string]func(db *keyspace.DB) error{
		"Set": func(db *keyspace.DB) error { return db.Set("large", large, 0) },
		"UpdateAll": func(db *keyspace.DB) error {
			return db.UpdateAll(func(tx *keyspace.Tx) error { return tx.Set("large", large, 0) })
		},
	} {
		for _, policy := range []keyspace.Eviction{keyspace.NoEviction, keyspace.AllKeysLRU} {
			simulate(t, name(what, int(policy)), func(t *testing.T) {
				db := newDB(t, keyspace.Options{MaxMemory: maxMemory, Eviction: policy})
				for i := range 1000 {
					check(db.Set(name("live", i), "v", 0))
				}
				check(db.Set("holds the sweep back", "v", time.Millisecond))
				for i := 0; db.Stats().Bytes < maxMemory-100_000; i++ {
					for j := range 100 {
						check(db.Set(name("k", 100*i+j), large[:100], 3*time.Millisecond))
					}
					check(db.HSetEx("fields", 3*time.Millisecond, keyspace.Field{Name: name("f", i), Value: noise(i, 5000)}))
				}
				must(db.HSet("fields", keyspace.Field{Name: "stays"}))
				time.Sleep(5 * time.Millisecond)
				synctest.Wait()
				equal(t, "expiries before the write", db.Stats().Expiries, 1)
				check(write(db))
				equal(t, "keys", must(db.DBSize()), 1002)
				equal(t, "evictions", db.Stats().Evictions, 0)
			})
		}
	}
}
