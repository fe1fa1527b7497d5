package keyspace_test

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/seal"
)

// hold keeps a transaction open until the function that it returns is called.
func hold(transact func(func(*keyspace.Tx) error) error) (end func()) {
	begun, ending := make(chan struct{}), make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		check(transact(func(*keyspace.Tx) error {
			close(begun)
			<-ending
			return nil
		}))
	})
	<-begun
	return func() {
		close(ending)
		wg.Wait()
	}
}

func updateOf(db *keyspace.DB, keys ...string) func(func(*keyspace.Tx) error) error {
	return func(fn func(*keyspace.Tx) error) error { return db.Update(keys, fn) }
}

// byLock sorts n keys into those that share the lock of key, and the others.
func byLock(db *keyspace.DB, key string, n int) (sharing, others []string) {
	e := seal.EngineOf(db)
	for i := range n {
		if k := name("k", i); e.ShardOf(k) == e.ShardOf(key) {
			sharing = append(sharing, k)
		} else {
			others = append(others, k)
		}
	}
	return sharing, others
}

// eventually waits for what other goroutines are to bring about.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// Each of these tests hangs if a stall spreads.

func TestALongUpdateStallsOnlyItsOwnKeys(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	sharing, others := byLock(db, "held", 10_000)
	for _, key := range sharing {
		check(db.Set(key, "v", 20*time.Millisecond))
	}
	end := hold(updateOf(db, "held"))
	var waiting sync.WaitGroup
	waiting.Go(func() { must(db.DBSize()) })
	waiting.Go(func() { check(db.Save(io.Discard)) })
	waiting.Go(func() { must(db.Keys("*")) })
	waiting.Go(func() { must(db.MGet(append(others[:1000:1000], "held")...)) })
	waiting.Go(func() { check(db.UpdateAll(func(*keyspace.Tx) error { return nil })) })
	time.Sleep(30 * time.Millisecond)
	waiting.Go(func() { must(db.DBSize()) }) // now with something due behind the lock
	for _, key := range others {
		check(db.Set(key, "v", time.Millisecond))
	}
	eventually(t, "the other keys to expire", func() bool { return db.Stats().Expiries >= int64(len(others)) })
	end()
	waiting.Wait()
	eventually(t, "all keys to expire", func() bool { return db.Stats().Expiries == 10_000 })
}

func TestAViewStallsNoEviction(t *testing.T) {
	db := newDB(t, keyspace.Options{MaxMemory: 200_000, Eviction: keyspace.AllKeysLRU})
	sharing, others := byLock(db, "held", 20_000)
	for _, key := range sharing {
		check(db.Set(key, "the oldest", 0))
	}
	defer hold(func(fn func(*keyspace.Tx) error) error { return db.View([]string{"held"}, fn) })()
	for _, key := range others {
		check(db.Set(key, "0123456789abcdef", 0))
	}
	if bytes := db.Stats().Bytes; bytes > 200_000 {
		t.Errorf("it holds %d bytes", bytes)
	}
}

// Transactions take turns on two locks, so that Keys never finds both free.
func TestARunOfTransactionsStallsOnlyItsOwnKeys(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	_, others := byLock(db, "a", 2000)
	held := []string{"a", others[0]}
	check(db.MSet(keyspace.KeyValue{Key: held[0]}, keyspace.KeyValue{Key: held[1]}))
	others = slices.DeleteFunc(others, func(key string) bool { return seal.EngineOf(db).ShardOf(key) == seal.EngineOf(db).ShardOf(held[1]) })
	ends := []func(){hold(updateOf(db, held[0])), nil}
	var stop atomic.Bool
	var reader sync.WaitGroup
	reader.Go(func() {
		for !stop.Load() {
			must(db.Keys("none"))
		}
	})
	for turn := 1; turn <= 30; turn++ {
		for _, key := range others {
			check(db.Set(key, "v", 0))
		}
		next := make(chan func())
		go func() { next <- hold(updateOf(db, held[turn%2])) }()
		time.Sleep(time.Millisecond)
		ends[1-turn%2]()
		ends[turn%2] = <-next
	}
	stop.Store(true)
	ends[0]()
	reader.Wait()
}

// The MGet may hold one lock while it waits for the transaction, which wants that one.
func TestCallsInsideTransactionsNeverHang(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	_, others := byLock(db, "a", 8)
	var wg sync.WaitGroup
	stop := time.Now().Add(time.Duration(sized(300, 20_000)) * time.Millisecond)
	for _, work := range []func() error{
		func() error { return errOf(db.MGet(append([]string{"a"}, others...)...)) },
		func() error {
			return db.Update([]string{"a"}, func(*keyspace.Tx) error { return db.Set(others[rand.IntN(len(others))], "v", 0) })
		},
	} {
		for range 2 {
			wg.Go(func() {
				for time.Now().Before(stop) {
					if err := work(); err != nil {
						wantErr(t, "the call", err, keyspace.ErrDeadlock)
					}
				}
			})
		}
	}
	wg.Wait()
}

func TestViewAllStallsNoReader(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	check(db.Set("due", "v", 20*time.Millisecond))
	check(db.HSetEx("hash", 20*time.Millisecond, keyspace.Field{Name: "due"}))
	must(db.HSet("hash", keyspace.Field{Name: "stays"}))
	defer hold(db.ViewAll)()
	time.Sleep(60 * time.Millisecond)
	equal(t, "the expired key", must(db.Exists("due")), 0)
	equal(t, "fields", must(db.HKeys("hash")), []string{"stays"})
	equal(t, "keys", must(db.DBSize()), 1)
	check(db.ViewAll(func(tx *keyspace.Tx) error {
		equal(t, "fields in a second view", must(tx.HLen("hash")), 1)
		return nil
	}))
	equal(t, "keys saved", must(loaded(t, saved(db), keyspace.Options{}).Keys("*")), []string{"hash"})
}

func TestCallingTheDBInsideItsTransactionIsAnError(t *testing.T) {
	deep := func(f func() error) error { return f() }
	for range 200 {
		inner := deep
		deep = func(f func() error) error { return inner(f) }
	}
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		check(db.Set("k", "v", 0))
		sharing, others := byLock(db, "k", 10_000)
		for what, call := range map[string]func() error{
			"Set":                    func() error { return db.Set("k", "w", 0) },
			"Set of a key beside it": func() error { return db.Set(sharing[0], "w", 0) },
			"Set far down":           func() error { return deep(func() error { return db.Set("k", "w", 0) }) },
			"Type":                   func() error { return errOf(db.Type("k")) },
			"Del of many":            func() error { return errOf(db.Del(append(others[:500:500], "k")...)) },
			"Update":                 func() error { return db.Update([]string{"k"}, func(*keyspace.Tx) error { return nil }) },
			"BLPop":                  func() error { _, _, err := db.BLPop(context.Background(), "k"); return err },
			"Keys":                   func() error { return errOf(db.Keys("*")) },
			"FlushDB":                db.FlushDB,
			"Save":                   func() error { return db.Save(io.Discard) },
			"Close":                  db.Close,
		} {
			start := time.Now()
			wantErr(t, what, db.Update([]string{"k"}, func(*keyspace.Tx) error { return call() }), keyspace.ErrDeadlock)
			if took := time.Since(start); took > time.Second {
				t.Errorf("%s took %v", what, took)
			}
		}
		wantErr(t, "Set in a View", db.View([]string{"k"}, func(*keyspace.Tx) error { return db.Set("k", "w", 0) }), keyspace.ErrDeadlock)
		wantErr(t, "Save in a ViewAll", db.ViewAll(func(*keyspace.Tx) error { return db.Save(io.Discard) }), keyspace.ErrDeadlock)
		equal(t, "the key", get(&db.Commands, "k"), "v")
	})
}

func TestALongWaitForAnotherTransactionIsNoError(t *testing.T) {
	db, other := newDB(t, keyspace.Options{}), newDB(t, keyspace.Options{})
	time.AfterFunc(700*time.Millisecond, hold(updateOf(db, "k")))
	var wg sync.WaitGroup
	wg.Go(func() { check(db.Set("k", "v", 0)) })
	check(other.Update([]string{"k"}, func(*keyspace.Tx) error { return db.Set("k", "v", 0) }))
	wg.Wait()
}

func TestWaitersOnSeveralKeysKeepTheirOrder(t *testing.T) {
	for range 200 {
		synctest.Test(t, func(t *testing.T) {
			db := newDB(t, keyspace.Options{})
			var got [2]string
			for i, keys := range [][]string{{"a", "b"}, {"b", "c"}} {
				go func() { got[i], _, _ = db.BLPop(t.Context(), keys...) }()
				synctest.Wait()
			}
			check(db.Update([]string{"b", "c"}, func(tx *keyspace.Tx) error {
				must(tx.RPush("b", "x"))
				return errOf(tx.RPush("c", "y"))
			}))
			synctest.Wait()
			equal(t, "the keys that served them", got, [2]string{"b", "c"})
		})
	}
}

func TestTimersNoticeAStepOfTheClock(t *testing.T) {
	expired := make(chan struct{})
	db := newDB(t, keyspace.Options{OnRemove: func(string, keyspace.Reason) { close(expired) }})
	check(db.Set("k", "v", time.Hour))
	must(db.ZAdd("jobs", keyspace.DueAt("job", time.Now().Add(time.Hour))))
	time.AfterFunc(20*time.Millisecond, func() { seal.EngineOf(db).SetClock(time.Now().Add(2 * time.Hour)) })
	equal(t, "the job", must(db.BZPopDue(t.Context(), "jobs")).Member, "job")
	<-expired
}

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// What is not copied and not taken apart allocates next to nothing.
func TestLargeValuesAreSetAsideAndNotCopied(t *testing.T) {
	db, elements := newDB(t, keyspace.Options{}), make([]string, 50_000)
	for i := range elements {
		elements[i] = noise(i, 16)
		check(db.Set(name("k", i), "v", 0))
	}
	for kind, g := range growers {
		check(g.add(&db.Commands, kind, elements...))
	}
	must(db.SetRange("bits", 0, noise(0, 1<<20)))
	cheap := func(what string, f func()) {
		if n := allocatedBy(f); n > 200<<10 {
			t.Errorf("%s allocated %d bytes", what, n)
		}
	}
	want := dump(db)
	for what, write := range map[string]func(tx *keyspace.Tx) error{
		"FlushDB":         func(tx *keyspace.Tx) error { return tx.FlushDB() },
		"ZRemRangeByRank": func(tx *keyspace.Tx) error { return errOf(tx.ZRemRangeByRank("zset", 10, -1)) },
		"LTrim":           func(tx *keyspace.Tx) error { return tx.LTrim("list", 0, 10) },
	} {
		cheap("rolling back "+what, func() {
			wantErr(t, what, db.UpdateAll(func(tx *keyspace.Tx) error {
				check(write(tx))
				return errAbort
			}), errAbort)
		})
	}
	var snapshot bytes.Buffer
	check(db.Save(writerFunc(func(p []byte) (int, error) {
		if snapshot.Len() == 0 {
			for kind, g := range growers {
				cheap("renaming and editing a "+kind, func() {
					check(db.Rename(kind, "moved"))
					check(g.add(&db.Commands, "moved", "new"))
					check(g.remove(&db.Commands, "moved", elements[:10]...))
				})
			}
			cheap("SetBit", func() { must(db.SetBit("bits", 7<<20, true)) })
			cheap("FlushDB", func() { check(db.FlushDB()) })
		}
		return snapshot.Write(p)
	})))
	sameKeys(t, dump(loaded(t, snapshot.Bytes(), keyspace.Options{})), want)
}
