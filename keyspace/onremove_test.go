package keyspace_test

import (
	"context"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestOnRemoveMayWaitForTheWriter(t *testing.T) {
	var mu sync.Mutex
	var heard []string
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{MaxMemory: 150, Eviction: keyspace.AllKeysLRU, OnRemove: func(key string, _ keyspace.Reason) {
			mu.Lock()
			defer mu.Unlock()
			heard = append(heard, key)
		}})
		var want []string
		mu.Lock()
		for i := range 500 { // each takes the place of the one before
			check(db.Set(name("k", i), strings.Repeat("v", 60), 0))
			want = append(want, name("k", i))
		}
		mu.Unlock()
		synctest.Wait()
		equal(t, "keys, in order", heard, want[:499])
	})
}

func TestOnRemoveMayWriteToAFullDB(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var db *keyspace.DB
		calls, deepest := 0, 0
		db = newDB(t, keyspace.Options{MaxMemory: 10_000, Eviction: keyspace.AllKeysLRU, OnRemove: func(string, keyspace.Reason) {
			deepest = max(deepest, runtime.Callers(0, make([]uintptr, 100)))
			if calls++; calls < 5000 {
				check(db.Set(name("again", 10_000+calls), "0123456789abcdef", 0))
			}
		}})
		for i := 0; db.Stats().Evictions == 0; i++ {
			check(db.Set(name("first", 10_000+i), "0123456789abcdef", 0))
		}
		if synctest.Wait(); calls < 5000 || deepest > 10 {
			t.Errorf("%d calls, up to %d frames deep", calls, deepest)
		}
	})
}

func TestASlowOnRemoveStopsNothingButIsCharged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const maxMemory = 1 << 20
		var got removals
		release := make(chan struct{})
		db := newDB(t, keyspace.Options{MaxMemory: maxMemory, OnRemove: func(key string, reason keyspace.Reason) {
			<-release
			got.note(key, reason)
		}})
		prefix := strings.Repeat("k", 200)
		first := fill(t, db, prefix+"a", time.Second)
		time.Sleep(2 * time.Second)
		equal(t, "expiries", db.Stats().Expiries, int64(first))
		if second := fill(t, db, prefix+"b", 0); second == 0 || second > first/3 {
			t.Errorf("%d keys fit beside a backlog of %d", second, first)
		}
		close(release)
		synctest.Wait()
		equal(t, "calls", len(got.take()), first)
		check(db.FlushDB())
		equal(t, "keys that fit afterwards", fill(t, db, prefix+"a", 0), first)
	})
}

func TestAPanicInOnRemoveIsLoggedAndStrandsNobody(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	synctest.Test(t, func(t *testing.T) {
		calls := 0
		db := newDB(t, keyspace.Options{OnRemove: func(string, keyspace.Reason) {
			calls++
			panic("the callback's own")
		}})
		var wg sync.WaitGroup
		wg.Go(func() { must2(db.BLPop(context.Background(), "jobs")) })
		synctest.Wait()
		check(db.Set("jobs", "v", time.Millisecond))
		check(db.Set("other", "v", time.Millisecond))
		time.Sleep(time.Second)
		must(db.RPush("jobs", "job"))
		wg.Wait()
		synctest.Wait()
		equal(t, "calls", calls, 2)
	})
	equal(t, "panics logged", strings.Count(log.String(), "the callback's own"), 2)
}
