package keyspace_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

// fill sets keys until db refuses one, and returns how many it took.
func fill(t *testing.T, db *keyspace.DB, prefix string, ttl time.Duration) (n int) {
	for ; ; n++ {
		if err := db.Set(name(prefix, n), "0123456789abcdef", ttl); err != nil {
			wantErr(t, "Set", err, keyspace.ErrOutOfMemory)
			return n
		}
	}
}

// reserve is how far past maxMemory the manual lets a move go.
func reserve(maxMemory int64) int64 { return 32<<10 + maxMemory/128 }

func TestAFullDBRefusesOnlyGrowth(t *testing.T) {
	db := newDB(t, keyspace.Options{MaxMemory: 100_000})
	must(db.RPush("list", "a", "b"))
	must(db.SAdd("set", "a", noise(0, 200)))
	must(db.Incr("counter"))
	n := fill(t, db, "k", 0)
	before, large := dump(db), strings.Repeat("v", 200)
	equal(t, "keys", len(before), n+3)

	length, err := db.RPush("list", "c", large)
	equal(t, "length of a refused push", length, 0)
	wantErr(t, "RPush", err, keyspace.ErrOutOfMemory)
	wantErr(t, "Set", db.Set("k0", large, 0), keyspace.ErrOutOfMemory)
	wantErr(t, "SUnionStore", errOf(db.SUnionStore("copy", "set")), keyspace.ErrOutOfMemory)
	wantErr(t, "Update", db.Update([]string{"k0", "new"}, func(tx *keyspace.Tx) error {
		must(tx.Del("k0"))
		return tx.Set("new", large, 0)
	}), keyspace.ErrOutOfMemory)
	sameKeys(t, dump(db), before)

	check(db.Set("k0", "the same length.", 0))
	equal(t, "Incr", must(db.Incr("counter")), 2)
	equal(t, "SRem", must(db.SRem("set", "a")), 1)
	equal(t, "Del", must(db.Del("k1", "k2", "k3", "k4", "k5", "k6", "k7")), 7)
	check(db.Set("new", large, 0))
	check(db.FlushDB())
	if again := fill(t, db, "k", 0); again < n {
		t.Errorf("a flushed DB takes %d keys, and took %d", again, n)
	}
}

func TestAFullDBTakesOverwritesThatAreNoLonger(t *testing.T) {
	const maxMemory = 2 << 20
	for _, n := range []int{50, 2000} {
		for _, size := range []int{10, 100} {
			db := newDB(t, keyspace.Options{MaxMemory: maxMemory})
			old, next := strings.Repeat("a", size), strings.Repeat("b", size)
			for i := range n {
				check(db.Set(name("flag", i), "no", 0))
				must(db.HSet("hash", keyspace.Field{Name: name("f", i), Value: old}))
				must(db.RPush("list", old))
				must(db.ZAdd("zset", keyspace.Z{Member: name("m", i), Score: 1}))
			}
			fill(t, db, "k", 0)
			for i := range n {
				check(db.Set(name("flag", i), "1", 0))
			}
			equal(t, "Incr", must(db.Incr("flag0")), 2)
			for i := range n {
				equal(t, "HMGet", must(db.HMGet("hash", name("f", i)))[0].Value, old) // which lends it
				must(db.HSet("hash", keyspace.Field{Name: name("f", i), Value: next}))
				check(db.LSet("list", i, next))
				_, _, err := db.LMove("list", "list", list.Front, list.Back)
				check(err)
				must(db.ZIncrBy("zset", name("m", i), 0.1))
			}
			wantErr(t, "a longer HSet", errOf(db.HSet("hash", keyspace.Field{Name: "f0", Value: noise(0, 20_000)})), keyspace.ErrOutOfMemory)
			if used := db.Stats().Bytes; used > maxMemory+reserve(maxMemory) {
				t.Errorf("%d of %d bytes: the DB takes %d", n, size, used)
			}
		}
	}
}

func TestExpiredKeysMakeRoomAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{MaxMemory: 100_000})
		n := fill(t, db, "a", time.Second)
		time.Sleep(time.Second + time.Millisecond)
		equal(t, "keys that fit", fill(t, db, "b", 0), n)
	})
}

var policies = map[string]keyspace.Eviction{
	"AllKeysLRU": keyspace.AllKeysLRU, "AllKeysLFU": keyspace.AllKeysLFU,
	"VolatileLRU": keyspace.VolatileLRU, "VolatileLFU": keyspace.VolatileLFU,
}

func TestEvictionKeepsWhatIsUsed(t *testing.T) {
	for policyName, policy := range policies {
		for _, maxMemory := range []int64{8000, 400_000} {
			simulate(t, name(policyName, int(maxMemory)), func(t *testing.T) {
				var got removals
				db := newDB(t, keyspace.Options{MaxMemory: maxMemory, Eviction: policy, OnRemove: got.note})
				const hot, writes = 10, 20_000
				for i := range writes {
					check(db.Set(name("k", i), "0123456789abcdef", time.Hour))
					synctest.Wait() // for OnRemove
					equal(t, "the new key exists", must(db.Exists(name("k", i))), 1)
					if i >= hot && get(&db.Commands, name("k", i%hot)) == "" {
						t.Fatalf("hot key %d was evicted by write %d", i%hot, i)
					}
				}
				want := map[string]int{}
				for i := range writes {
					if must(db.Exists(name("k", i))) == 0 {
						want["evicted "+name("k", i)] = 1
					}
				}
				equal(t, "removals", got.take(), want)
				stats := db.Stats()
				equal(t, "stats", stats, keyspace.Stats{Keys: writes - len(want), Bytes: stats.Bytes, Hits: writes - hot, Evictions: int64(len(want))})
				if stats.Bytes > maxMemory || stats.Bytes < maxMemory-100 {
					t.Errorf("it holds %d bytes of %d", stats.Bytes, maxMemory)
				}
			})
		}
	}
}

func TestWhatCanNeverFitEvictsNothing(t *testing.T) {
	for policyName, policy := range policies {
		db := newDB(t, keyspace.Options{MaxMemory: 50_000, Eviction: policy})
		part := strings.Repeat("v", 20_000)
		check(db.Set("small", "v", time.Hour))
		must(db.RPush("list", part, part))
		must(db.Expire("list", time.Hour))
		before := dump(db)
		wantErr(t, policyName+" Set", db.Set("big", part+part+part, time.Hour), keyspace.ErrOutOfMemory)
		wantErr(t, policyName+" RPush", errOf(db.RPush("list", part)), keyspace.ErrOutOfMemory)
		wantErr(t, policyName+" MSet", db.MSet(keyspace.KeyValue{Key: "a", Value: part + part}, keyspace.KeyValue{Key: "b", Value: part}), keyspace.ErrOutOfMemory)
		wantErr(t, policyName+" Update", db.Update([]string{"list", "other"}, func(tx *keyspace.Tx) error {
			must(tx.RPush("list", "small"))
			return tx.Set("other", part, time.Hour)
		}), keyspace.ErrOutOfMemory)
		sameKeys(t, dump(db), before)
	}
}

func TestAWriteThatChangesNothingStillUsesItsKey(t *testing.T) {
	db, granted := newDB(t, keyspace.Options{MaxMemory: 100_000, Eviction: keyspace.AllKeysLRU}), 0
	for i := range 20_000 {
		check(db.Set(name("k", i), "v", 0))
		if must(db.SetNX("lock", "token", time.Hour)) {
			granted++
		}
		if must(db.LeakyBucket("limit", 1, time.Hour)).Allowed {
			granted++
		}
	}
	equal(t, "granted", granted, 2)
}

func TestVolatilePoliciesSpareKeysWithoutADeadline(t *testing.T) {
	db := newDB(t, keyspace.Options{MaxMemory: 2 << 20, Eviction: keyspace.VolatileLRU})
	for i := range 20 {
		check(db.Set(name("volatile", i), "0123456789abcdef", time.Hour))
	}
	n := fill(t, db, "k", 0)
	equal(t, "keys", must(db.DBSize()), n)
	equal(t, "evictions", db.Stats().Evictions, 20)
	wantErr(t, "Set", db.Set("volatile", "0123456789abcdef", time.Hour), keyspace.ErrOutOfMemory)
}

func TestTheHeapStaysNearMaxMemory(t *testing.T) {
	maxMemory := int64(sized(4, 32)) << 20
	mixed := func(keys int) func(*keyspace.DB, *rand.Rand) error {
		return func(db *keyspace.DB, r *rand.Rand) error { return randomWrite(&db.Commands, r, keys) }
	}
	growing := func(write func(db *keyspace.DB, key, member string) error) func(*keyspace.DB, *rand.Rand) error {
		return func(db *keyspace.DB, r *rand.Rand) error {
			return write(db, name("k", r.IntN(int(maxMemory>>15))), name("member:", r.IntN(1e7)))
		}
	}
	for workload, write := range map[string]func(*keyspace.DB, *rand.Rand) error{
		"mixed, small": mixed(1e6),
		"mixed, grown": mixed(int(maxMemory >> 12)),
		"strings":      func(db *keyspace.DB, r *rand.Rand) error { return db.Set(name("k", r.Int()), "value", time.Hour) },
		"lists":        growing(func(db *keyspace.DB, k, m string) error { return errOf(db.RPush(k, m)) }),
		"sets":         growing(func(db *keyspace.DB, k, m string) error { return errOf(db.SAdd(k, m, m[7:])) }),
		"hashes":       growing(func(db *keyspace.DB, k, m string) error { return errOf(db.HSet(k, keyspace.Field{Name: m, Value: m})) }),
		"sorted sets":  growing(func(db *keyspace.DB, k, m string) error { return errOf(db.ZAdd(k, keyspace.Z{Member: m})) }),
	} {
		t.Run(workload, func(t *testing.T) {
			db := newDB(t, keyspace.Options{MaxMemory: maxMemory, Eviction: keyspace.AllKeysLRU})
			base, r, writesToFill := liveHeap(), rand.New(rand.NewPCG(5, 5)), 0
			for ; db.Stats().Evictions == 0; writesToFill += 500 {
				for range 500 {
					check(write(db, r))
				}
			}
			lowest, highest := 1.0, 1.0
			for range sized(2, 10) {
				for range writesToFill {
					check(write(db, r))
				}
				ratio := float64(liveHeap()-base) / float64(maxMemory)
				lowest, highest = min(lowest, ratio), max(highest, ratio)
			}
			t.Logf("the heap is %.2f to %.2f of MaxMemory", lowest, highest)
			if lowest < 0.85 || highest > 1.15 {
				t.Fail()
			}
		})
	}
}

func TestAccountingSurvivesConcurrentWritesAndRollbacks(t *testing.T) {
	for _, policy := range []keyspace.Eviction{keyspace.NoEviction, keyspace.AllKeysLFU, keyspace.VolatileLRU} {
		opts := keyspace.Options{MaxMemory: 150_000, Eviction: policy}
		db := newDB(t, opts)
		var wg sync.WaitGroup
		for worker := range 4 {
			wg.Go(func() {
				r := rand.New(rand.NewPCG(6, uint64(worker)))
				write := func(c *keyspace.Commands) {
					if err := randomWrite(c, r, 40); !errors.Is(err, keyspace.ErrOutOfMemory) {
						check(err)
					}
				}
				for range 1500 {
					write(&db.Commands)
					_ = db.UpdateAll(func(tx *keyspace.Tx) error {
						write(&tx.Commands)
						write(&tx.Commands)
						return []error{nil, errAbort}[r.IntN(2)]
					})
				}
			})
		}
		wg.Wait()
		var sum int64
		keys := must(db.Keys("*"))
		for _, key := range keys {
			bytes, _ := must2(db.MemoryUsage(key))
			sum += bytes
		}
		if equal(t, "bytes", db.Stats().Bytes, sum); sum > opts.MaxMemory+reserve(opts.MaxMemory) {
			t.Errorf("it holds %d bytes", sum)
		}
		must(db.Del(keys...))
		if policy != keyspace.AllKeysLFU {
			equal(t, "keys that fit afterwards", fill(t, db, "k", 0), fill(t, newDB(t, opts), "k", 0))
		}
	}
}

func TestNothingPinsTheCallersBuffer(t *testing.T) {
	db, base := newDB(t, keyspace.Options{MaxMemory: 1 << 30}), liveHeap()
	for _, n := range []int{1, 100} {
		for range 2 { // to add, and then to update
			buffer := strings.Repeat("abcdefghijklmnopqrstuvwxyz0123456789", 1<<17)
			for i := range n {
				s := buffer[i : 2*i+1]
				check(db.Set(s, s, time.Hour))
				must(db.RPush(buffer[:20], s))
				must(db.SAdd(buffer[1:21], s))
				must(db.ZIncrBy(buffer[2:22], s, 1))
				check(db.HSetEx(buffer[3:23], time.Hour+time.Duration(i), keyspace.Field{Name: s, Value: s}))
			}
			must(db.Del("x"))
		}
	}
	if held := liveHeap() - base; held > 1<<20 {
		t.Errorf("it holds %d bytes", held)
	}
}

func TestStatsDuringATransactionShowWhatIsCommitted(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	var keys []string
	var want int64
	for i := range 2000 {
		keys = append(keys, name("key", i))
		check(db.Set(keys[i], "v", 0))
		size, _ := must2(db.MemoryUsage(keys[i]))
		want += size
	}
	check(db.Update(keys, func(tx *keyspace.Tx) error {
		must(tx.Del(keys...))
		equal(t, "bytes meanwhile", db.Stats().Bytes, want)
		return nil
	}))
	equal(t, "bytes afterwards", db.Stats().Bytes, 0)
}
