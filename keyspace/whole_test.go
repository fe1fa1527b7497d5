package keyspace_test

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestAWriteDoesTheSameInATransaction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		alone, inTx := newDB(t, keyspace.Options{}), newDB(t, keyspace.Options{})
		r1, r2 := rand.New(rand.NewPCG(1, 2)), rand.New(rand.NewPCG(1, 2))
		for step := range 6000 {
			check(randomWrite(&alone.Commands, r1, 3))
			check(inTx.UpdateAll(func(tx *keyspace.Tx) error { return randomWrite(&tx.Commands, r2, 3) }))
			if step%100 == 0 {
				time.Sleep(100*time.Hour + time.Second)
				synctest.Wait()
				sameKeys(t, dump(alone), dump(inTx))
				equal(t, "expiries", alone.Stats().Expiries, inTx.Stats().Expiries)
			}
			var sum int64
			for _, key := range must(alone.Keys("*")) {
				size, _ := must2(alone.MemoryUsage(key))
				sum += size
			}
			if step%10 == 0 && alone.Stats().Bytes != sum {
				t.Fatalf("step %d: the DB counts %d bytes, and its keys %d", step, alone.Stats().Bytes, sum)
			}
		}
	})
}

// A read of the whole DB locks only the shards that have keys.
func TestWholeReadsFollowAKeyBetweenEmptyShards(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	check(db.Set("key0", "v", 0))
	var done atomic.Bool
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for !done.Load() {
				_, found := must2(db.RandomKey())
				if n, keys := must(db.DBSize()), must(db.Keys("*")); n != 1 || len(keys) != 1 || !found {
					t.Errorf("the one key is counted as %d, listed as %q, and found %t", n, keys, found)
					return
				}
			}
		})
	}
	for i := range sized(20_000, 1_000_000) {
		from, to := name("key", i), name("key", i+1)
		wantErr(t, "a move that is undone", db.Update([]string{from, to}, func(tx *keyspace.Tx) error {
			check(tx.Rename(from, to))
			return errAbort
		}), errAbort)
		check(db.Rename(from, to))
	}
	done.Store(true)
	readers.Wait()
}
