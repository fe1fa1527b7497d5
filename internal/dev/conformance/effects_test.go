package conformance

import (
	"bytes"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// The log holds nothing but effects, and a reopened DB is those applied to an empty one.
func TestEffectsRebuildWhatEveryCommandLeft(t *testing.T) {
	writes := writeMethods(t)
	for name, opts := range map[string]keyspace.Options{
		"unbounded": {},
		"evicting":  {MaxMemory: 8 << 10, Eviction: keyspace.AllKeysLRU},
		"full":      {MaxMemory: tightMemory},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			opts.Sync = keyspace.SyncEverySecond
			synctest.Test(t, func(t *testing.T) {
				r := rollbacks{caller: newCaller(t, false), db: openIn(t, dir, opts), writes: writes, undone: map[string]int{}}
				var expiries, evictions int64
				for round := 1; round <= 300 || round < 3000 && r.wanted() != ""; round++ {
					r.age(opts.MaxMemory != 0)
					for range 4 {
						_ = r.call(r.db, pick(r, writes...)) // one that fails must leave no effect
					}
					_ = r.db.UpdateAll(func(tx *keyspace.Tx) error {
						for range 1 + r.IntN(4) {
							_ = r.write(tx)
						}
						return pick(r, nil, nil, errAbandoned)
					})
					if round%10 == 0 {
						stats := r.db.Stats()
						expiries, evictions = expiries+stats.Expiries, evictions+stats.Evictions
						r.db = reopen(t, r.db, dir, opts, round%30 == 0)
					}
				}
				if name := r.wanted(); name != "" || expiries == 0 || evictions == 0 && opts.Eviction != keyspace.NoEviction {
					t.Errorf("%d expiries, %d evictions, and too few changes by %q", expiries, evictions, name)
				}
				if err := r.db.Close(); err != nil {
					t.Fatal(err)
				}
			})
		})
	}
}

func openIn(t *testing.T, dir string, opts keyspace.Options) *keyspace.DB {
	t.Helper()
	db, err := keyspace.Open(dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

// reopen checks that a snapshot of db, and its directory, each hold what it does.
// It reopens with no bound first, which could hide a lost eviction.
func reopen(t *testing.T, db *keyspace.DB, dir string, opts keyspace.Options, compact bool) *keyspace.DB {
	t.Helper()
	want, start := dump(t, db), time.Now()
	var snapshot bytes.Buffer
	if err := db.Save(&snapshot); err != nil {
		t.Fatal(err)
	}
	loaded, err := keyspace.Load(&snapshot, keyspace.Options{})
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	reopened := openIn(t, dir, keyspace.Options{})
	for what, db := range map[string]*keyspace.DB{"the snapshot": loaded, "the log": reopened} {
		if d := difference(dump(t, db), want); d != "" {
			t.Fatalf("from %s, after %v:%s", what, time.Since(start), d)
		}
	}
	if compact && reopened.Compact() != nil || reopened.Close() != nil || loaded.Close() != nil {
		t.Fatal("cannot compact or close")
	}
	return openIn(t, dir, opts)
}
