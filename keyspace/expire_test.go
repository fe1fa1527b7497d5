package keyspace_test

import (
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// removals counts the calls of OnRemove.
type removals struct {
	mu    sync.Mutex
	calls map[string]int // by reason and key
}

func (r *removals) note(key string, reason keyspace.Reason) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.calls == nil {
		r.calls = map[string]int{}
	}
	r.calls[reason.String()+" "+key]++
}

func (r *removals) take() map[string]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := r.calls
	r.calls = nil
	return calls
}

func TestEachExpiredKeyIsReportedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got removals
		var db *keyspace.DB
		db = newDB(t, keyspace.Options{OnRemove: func(key string, reason keyspace.Reason) {
			must(db.Del("callbacks may call the DB"))
			got.note(key, reason)
		}})
		r, deadlines, want := rand.New(rand.NewPCG(4, 4)), map[string]time.Time{}, map[string]int{}
		lapse := func(key string) {
			if deadline, ok := deadlines[key]; ok && time.Now().After(deadline) {
				want["expired "+key]++
				delete(deadlines, key)
			}
		}
		for step := range 60_000 {
			key, ttl := name("k", r.IntN(20_000)), time.Duration(1+r.IntN(300))*time.Millisecond
			lapse(key)
			switch r.IntN(5) {
			case 0:
				_, alive := deadlines[key]
				equal(t, "deleted", must(db.Del(key)) == 1, alive)
				delete(deadlines, key)
			case 1:
				_ = db.Update([]string{key}, func(tx *keyspace.Tx) error {
					check(tx.Set(key, "undone", 0))
					return errAbort
				})
			case 2:
				must(db.Del(key))
				check(db.HSetEx(key, ttl, keyspace.Field{Name: "only"}))
				deadlines[key] = time.Now().Add(ttl)
			default:
				check(db.Set(key, "v", ttl))
				deadlines[key] = time.Now().Add(ttl)
			}
			if step%100 == 0 {
				time.Sleep(time.Millisecond)
			}
			if step%5000 == 0 {
				for key := range deadlines {
					lapse(key)
				}
				equal(t, "DBSize", must(db.DBSize()), len(deadlines))
			}
		}
		time.Sleep(time.Second)
		for key := range deadlines {
			lapse(key)
		}
		equal(t, "removals", got.take(), want)
		equal(t, "bytes", db.Stats().Bytes, 0)
	})
}

func TestExpiredDataIsReclaimedUnread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		base := liveHeap()
		must(db.HSet("hash", keyspace.Field{Name: "stays"}))
		for i := range 200_000 {
			ttl := time.Minute
			if i%100 == 0 {
				ttl = time.Hour
			}
			check(db.Set(name("key:", i), "0123456789abcdef", ttl))
			if i%4 == 0 {
				check(db.HSetEx("hash", time.Minute, keyspace.Field{Name: name("field:", i), Value: "v"}))
			}
		}
		peak := liveHeap() - base
		time.Sleep(time.Minute + time.Second)
		if left := liveHeap() - base; left > peak/20 {
			t.Errorf("%d of %d bytes are left", left, peak)
		}
		equal(t, "keys", must(db.DBSize()), 2001)
		equal(t, "fields", must(db.HKeys("hash")), []string{"stays"})
	})
}

func TestExpiredFieldsAreHiddenBeforeTheSweep(t *testing.T) {
	for _, n := range []int{4, 400} {
		synctest.Test(t, func(t *testing.T) {
			db := newDB(t, keyspace.Options{})
			check(db.Set("holds the sweep back", "v", time.Millisecond))
			check(db.Set("for ten milliseconds", "v", 3*time.Millisecond))
			for i := range n {
				check(db.HSetEx("h", 4*time.Millisecond, keyspace.Field{Name: name("f", i), Value: "1"}))
			}
			must(db.HPersist("h", "f0"))
			bytes, _ := must2(db.MemoryUsage("h"))
			time.Sleep(5 * time.Millisecond)
			still, _ := must2(db.MemoryUsage("h"))
			equal(t, "bytes before the sweep", still, bytes)

			f0 := keyspace.Field{Name: "f0", Value: "1"}
			random, _ := must2(db.HRandField("h"))
			scanned, _ := must2(db.HScan("h", 0, keyspace.ScanOptions{Count: 1000}))
			equal(t, "fields", [][]keyspace.Field{must(db.HGetAll("h")), must(db.HRandFieldCount("h", 5)), scanned, {random}},
				[][]keyspace.Field{{f0}, {f0}, {f0}, {f0}})
			equal(t, "with repeats", must(db.HRandFieldCount("h", -2)), []keyspace.Field{f0, f0})
			equal(t, "HLen", must(db.HLen("h")), 1)
			equal(t, "HIncrBy", must(db.HIncrBy("h", "f1", 5)), 5)
			equal(t, "its TTL", must(db.HTTL("h", "f1"))[0].State, keyspace.Persistent)
			equal(t, "HDel", must(db.HDel("h", "f0", "f1", "f2")), 2)
			equal(t, "Exists", must(db.Exists("h")), 0)
		})
	}
}

func TestOverlappingTransactionsDoNotStarveTheSweep(t *testing.T) {
	removed := make(chan struct{})
	db := newDB(t, keyspace.Options{OnRemove: func(string, keyspace.Reason) { close(removed) }})
	check(db.Set("k", "v", time.Millisecond))
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for done := false; !done; {
				check(db.ViewAll(func(*keyspace.Tx) error {
					runtime.Gosched()
					select {
					case <-removed:
						done = true
					default:
					}
					return nil
				}))
			}
		})
	}
	wg.Wait()
	equal(t, "bytes", db.Stats().Bytes, 0)
}

func TestADBMayOutliveASimulatedClock(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	synctest.Test(t, func(*testing.T) { check(db.Set("k", "v", time.Hour)) })
	equal(t, "keys after the year 2000", must(db.DBSize()), 0)
}

func TestADroppedDBIsCollected(t *testing.T) {
	use := func() (collected chan struct{}) {
		type owner struct{ db *keyspace.DB }
		o := new(owner)
		o.db = must(keyspace.New(keyspace.Options{OnRemove: func(string, keyspace.Reason) { must(o.db.DBSize()) }}))
		check(o.db.Set("k", strings.Repeat("v", 1000), time.Hour))
		collected = make(chan struct{})
		runtime.AddCleanup(o, func(c chan struct{}) { close(c) }, collected)
		return collected
	}
	synctest.Test(t, func(*testing.T) { // its timer must survive a collection outside the bubble
		check(must(keyspace.New(keyspace.Options{})).Set("k", "v", time.Hour))
	})
	goroutines, base := runtime.NumGoroutine(), liveHeap()
	var collected chan struct{}
	for range 2000 {
		collected = use()
	}
	runtime.GC()
	<-collected
	// A timer that stayed would hold over 100 bytes. Cleanups take their time.
	left := liveHeap() - base
	for i := 0; i < 200 && left > 2000*64; i++ {
		left = liveHeap() - base
	}
	if left > 2000*64 || runtime.NumGoroutine() > goroutines {
		t.Errorf("%d bytes and %d goroutines outlive 2000 DBs", left, runtime.NumGoroutine()-goroutines)
	}
}

func TestCloseFreesTheData(t *testing.T) {
	db, base := newDB(t, keyspace.Options{}), liveHeap()
	for i := range 50_000 {
		check(db.Set(name("k", i), "v", time.Hour))
	}
	check(db.Close())
	if left := liveHeap() - base; left > 32<<10 {
		t.Errorf("%d bytes outlive Close", left)
	}
}
