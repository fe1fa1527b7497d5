package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

func TestLockExcludesAndWakes(t *testing.T) {
	const goroutines, rounds = 16, 6000
	var l rwLock
	var a, b int // equal outside the write lock
	var readers atomic.Int32
	var wg sync.WaitGroup
	for g := range goroutines {
		wg.Go(func() {
			for i := range rounds {
				dawdle := func() { // so that others give up spinning and sleep
					if i%50 == g {
						runtime.Gosched()
					}
				}
				if i%3 == g%3 {
					l.Lock()
					a++
					dawdle()
					if b++; readers.Load() != 0 {
						t.Error("a reader is inside with a writer")
					}
					l.Unlock()
					continue
				}
				l.RLock()
				readers.Add(1)
				if dawdle(); a != b {
					t.Error("a reader saw half of a write")
				}
				readers.Add(-1)
				l.leave(oneHit - oneReader)
			}
		})
	}
	wg.Wait()
	if want := goroutines * rounds / 3; a != want || l.takeHits() != int64(2*want) || l.state.Load() != 0 {
		t.Errorf("%d writes, want %d; the state is %#x", a, want, l.state.Load())
	}
}

func TestHitsOutgrowTheLock(t *testing.T) {
	e := New(Config{})
	var db Access
	db.Direct(e)
	if err := db.Write("k", func(k *Key) error { return k.PutText("v", 1<<62) }); err != nil {
		t.Fatal(err)
	}
	s := &e.shards[shardIndex(e.hash("k"))]
	const start = 1<<31 - 2
	s.mu.state.Add(start * oneHit)
	for range 5 {
		_ = db.Read("k", value.StringKind, func(*Entry, int64) {})
	}
	if got := db.Stats().Hits; got != start+5 || s.mu.hits() > 5 {
		t.Errorf("%d hits, of which %d are in the lock; want %d", got, s.mu.hits(), int64(start+5))
	}
}
