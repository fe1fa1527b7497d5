package keyspace_test

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestUpdateIsUndoneHoweverItEnds(t *testing.T) {
	for how, end := range map[string]func() error{
		"error":  func() error { return errAbort },
		"panic":  func() error { panic(errAbort) },
		"Goexit": func() error { runtime.Goexit(); return nil },
	} {
		t.Run(how, func(t *testing.T) {
			db := newDB(t, keyspace.Options{})
			check(db.Set("stock", "10", time.Hour))
			before, bytes := dump(db), db.Stats().Bytes
			var wg sync.WaitGroup
			wg.Add(1)
			go func() {
				defer wg.Done()
				defer func() { equal(t, "panicked", recover() != nil, how == "panic") }()
				wantErr(t, "Update", db.Update([]string{"stock", "orders"}, func(tx *keyspace.Tx) error {
					equal(t, "stock", must(tx.Decr("stock")), 9)
					must(tx.Persist("stock"))
					must(tx.RPush("orders", "one"))
					equal(t, "orders", must(tx.LLen("orders")), 1)
					return end()
				}), errAbort)
			}()
			wg.Wait()
			sameKeys(t, dump(db), before)
			equal(t, "bytes", db.Stats().Bytes, bytes)
		})
	}
}

func TestTransactionsStayInTheirScope(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	var declared []string
	for i := range 3000 { // enough to hold every shard
		declared = append(declared, name("k", i))
	}
	var leaked *keyspace.Tx
	for _, keys := range [][]string{nil, declared[:1], declared} {
		check(db.Update(keys, func(tx *keyspace.Tx) error {
			leaked = tx
			wantErr(t, "Set", tx.Set("other", "v", 0), keyspace.ErrUndeclaredKey)
			wantErr(t, "LLen", errOf(tx.LLen("other")), keyspace.ErrUndeclaredKey)
			wantErr(t, "Del", errOf(tx.Del("k0", "other")), keyspace.ErrUndeclaredKey)
			wantErr(t, "DBSize", errOf(tx.DBSize()), keyspace.ErrUndeclaredKey)
			wantErr(t, "FlushDB", tx.FlushDB(), keyspace.ErrUndeclaredKey)
			if keys == nil {
				return db.Set("free", "nothing is locked", 0)
			}
			return tx.Set(keys[len(keys)-1], "v", 0)
		}))
		wantErr(t, "Set", leaked.Set("k0", "late", 0), keyspace.ErrTxDone)
		wantErr(t, "LLen", errOf(leaked.LLen("k0")), keyspace.ErrTxDone)
		wantErr(t, "DBSize", errOf(leaked.DBSize()), keyspace.ErrTxDone)
	}
	check(db.ViewAll(func(tx *keyspace.Tx) error {
		wantErr(t, "Del", errOf(tx.Del("k0")), keyspace.ErrReadOnly)
		wantErr(t, "FlushDB", tx.FlushDB(), keyspace.ErrReadOnly)
		equal(t, "DBSize", must(tx.DBSize()), 3)
		return nil
	}))
}

func TestUpdatesOnUnrelatedKeysOverlap(t *testing.T) {
	db := newDB(t, keyspace.Options{})
	var wg sync.WaitGroup
	defer wg.Wait()
	check(db.Update([]string{"held"}, func(*keyspace.Tx) error {
		const others = 8 // one in 256 shares the lock
		finished := make(chan error, others)
		for i := range others {
			wg.Go(func() { finished <- db.Update([]string{name("k", i)}, func(*keyspace.Tx) error { return nil }) })
		}
		return <-finished
	}))
}

func TestTheClockStandsStillInATransaction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := newDB(t, keyspace.Options{})
		check(db.Set("k", "v", time.Second))
		check(db.View([]string{"k"}, func(tx *keyspace.Tx) error {
			equal(t, "before", get(&tx.Commands, "k"), "v")
			time.Sleep(time.Minute)
			equal(t, "after", get(&tx.Commands, "k"), "v")
			return nil
		}))
		equal(t, "outside", must(db.Exists("k")), 0)
		time.Sleep(time.Second)
		equal(t, "expiries", db.Stats().Expiries, 1)
	})
}

func TestCheckSlots(t *testing.T) {
	db := newDB(t, keyspace.Options{CheckSlots: true})
	must(db.SAdd("{u1}a", "x"))
	equal(t, "same tag", must(db.SUnionStore("{u1}b", "{u1}a")), 1)
	wantErr(t, "SUnionStore", errOf(db.SUnionStore("{u2}b", "{u1}a")), keyspace.ErrCrossSlot)
	wantErr(t, "Update", db.Update([]string{"a", "b"}, func(*keyspace.Tx) error { return nil }), keyspace.ErrCrossSlot)
	_, _, err := db.BLPop(context.Background(), "a", "b")
	wantErr(t, "BLPop", err, keyspace.ErrCrossSlot)
}

func TestAClosedDBRefusesEverything(t *testing.T) {
	closed := newDB(t, keyspace.Options{})
	check(closed.Set("k", "v", time.Hour))
	check(closed.Close())
	for _, db := range []*keyspace.DB{closed, {}} {
		wantErr(t, "StrLen", errOf(db.StrLen("k")), keyspace.ErrClosed)
		wantErr(t, "Set", db.Set("k", "v", 0), keyspace.ErrClosed)
		wantErr(t, "Del", errOf(db.Del()), keyspace.ErrClosed)
		wantErr(t, "Keys", errOf(db.Keys("*")), keyspace.ErrClosed)
		wantErr(t, "Update", db.Update(nil, func(*keyspace.Tx) error { return nil }), keyspace.ErrClosed)
		wantErr(t, "BZPopDue", errOf(db.BZPopDue(context.Background(), "k")), keyspace.ErrClosed)
		wantErr(t, "SaveFile", db.SaveFile(t.TempDir()+"/db"), keyspace.ErrClosed)
	}
}
