package conformance

import (
	"errors"
	"flag"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

var reopenRounds = flag.Int("reopen.rounds", 10, "how often TestEveryWriteSurvivesReopening reopens each DB, at the least")

func TestEveryWriteSurvivesReopening(t *testing.T) {
	writes, changes := writeMethods(t), map[string]int{}
	for name, opts := range map[string]keyspace.Options{
		"unbounded": {Sync: keyspace.SyncEverySecond},
		"evicting":  {Sync: keyspace.SyncEverySecond, MaxMemory: tightMemory, Eviction: keyspace.AllKeysLRU},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, dir := rollbacks{caller: newCaller(t, false), writes: writes, undone: changes}, t.TempDir()
				for round := 0; round < *reopenRounds || round < 500 && r.wanted() != ""; round++ {
					r.writeAndReopen(dir, opts, round%4 == 3)
				}
				if name := r.wanted(); name != "" {
					t.Errorf("%s changed something only %d times", name, r.undone[name])
				}
			})
		})
	}
}

func (r *rollbacks) writeAndReopen(dir string, opts keyspace.Options, compact bool) {
	var err error
	if r.db, err = keyspace.Open(dir, opts); err != nil {
		r.t.Fatal(err)
	}
	var calls []string
	for step := range 8 {
		r.age(opts.MaxMemory > 0)
		if members, _ := r.db.SMembers("set0"); step == 0 {
			_, _ = r.db.SExpire("set0", time.Second, members...) // for SPersist to find
		}
		_ = r.db.UpdateAll(func(tx *keyspace.Tx) error {
			for range 1 + r.IntN(4) {
				_ = r.write(tx) // one that fails must leave no trace
				calls = append(calls, r.String())
			}
			return nil
		})
		_ = r.call(r.db, pick(r, r.writes...))
		if calls = append(calls, r.String()); compact && step == 0 {
			err = r.db.Compact()
		}
	}
	want := dump(r.t, r.db)
	if err = errors.Join(err, r.db.Close()); err != nil {
		r.t.Fatal(err)
	}
	reopened, err := keyspace.LoadDir(dir, keyspace.Options{})
	if err != nil {
		r.t.Fatalf("%v after %q", err, calls)
	}
	defer reopened.Close()
	if d := difference(dump(r.t, reopened), want); d != "" {
		r.t.Fatalf("after %q%s", calls, d)
	}
}
