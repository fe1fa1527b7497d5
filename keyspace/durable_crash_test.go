package keyspace_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/internal/dev/killtest"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/vfs"
	"github.com/cinnabar/cinnabar/keyspace/internal/vfs/simfs"
	"github.com/cinnabar/cinnabar/keyspace/internal/wal"
)

// busyLog rotates every few dozen commits and compacts every few hundred.
func busyLog(fsys vfs.FS) wal.Config {
	return wal.Config{FS: fsys, Interval: 5 * time.Millisecond, MinSegment: 2 << 10, MaxSegment: 8 << 10, CompactAfter: 16 << 10}
}

const ledgerWriters, ledgerWindow = 4, 100

// recordStep is a writer's next transaction. Each of its keys shows how many
// there have been.
func recordStep(db *keyspace.DB, writer int) (n int64, err error) {
	count, recent, scores := name("count", writer), name("recent", writer), name("scores", writer)
	err = db.Update([]string{count, recent, scores, "total"}, func(tx *keyspace.Tx) error {
		n = must(tx.Incr(count))
		must(tx.RPush(recent, fmt.Sprint(n)))
		check(tx.LTrim(recent, -ledgerWindow, -1))
		must(tx.ZIncrBy(scores, fmt.Sprint(n%2), 1))
		return errOf(tx.HIncrBy("total", "steps", 1))
	})
	return n, err
}

// stepsIn returns each writer's count, and fails if a transaction is torn.
func stepsIn(t *testing.T, db *keyspace.DB) (steps [ledgerWriters]int) {
	t.Helper()
	total := 0
	for writer := range steps {
		n, _ := strconv.Atoi(get(&db.Commands, name("count", writer)))
		var want []string
		for i := max(1, n-ledgerWindow+1); i <= n; i++ {
			want = append(want, fmt.Sprint(i))
		}
		equal(t, "recent steps", strings.Join(must(db.LRange(name("recent", writer), 0, -1)), " "), strings.Join(want, " "))
		even, _ := must2(db.ZScore(name("scores", writer), "0"))
		odd, _ := must2(db.ZScore(name("scores", writer), "1"))
		equal(t, "even and odd steps", [2]int{int(even), int(odd)}, [2]int{n / 2, n - n/2})
		steps[writer], total = n, total+n
	}
	text, _ := must2(db.HGet("total", "steps"))
	got, _ := strconv.Atoi(text)
	equal(t, "total", got, total)
	return steps
}

func TestKillsLoseNothingAcknowledged(t *testing.T) {
	if arg, ok := killtest.Child(); ok {
		db := must(keyspace.OpenWith(arg[1:], keyspace.Options{Sync: keyspace.SyncMode(arg[0] - '0')}, busyLog(vfs.OS)))
		for writer := range ledgerWriters {
			go func() {
				for {
					fmt.Println(writer, must(recordStep(db, writer)))
				}
			}()
		}
		time.Sleep(time.Hour)
	}
	dir, r := t.TempDir(), rand.New(rand.NewPCG(22, 22))
	var acknowledged [ledgerWriters]int
	writes, compacting, kills := 0, 0, sized(8, 500)
	for kill := range kills {
		lines := killtest.Run(t, fmt.Sprint(kill%2)+dir, time.Duration(r.IntN(25_000))*time.Microsecond, func(string) bool {
			wantErr(t, "Open beside another process", errOf(keyspace.Open(dir, keyspace.Options{})), keyspace.ErrLocked)
			return true
		})
		for _, line := range lines {
			var writer, n int
			must(fmt.Sscan(line, &writer, &n))
			acknowledged[writer] = n
		}
		writes += len(lines)
		compacting += len(must(filepath.Glob(filepath.Join(dir, "*.partial"))))

		db := must(keyspace.LoadDir(dir, keyspace.Options{})) // which leaves the repairs to the next child
		for writer, n := range stepsIn(t, db) {
			if n != acknowledged[writer] && n != acknowledged[writer]+1 {
				t.Fatalf("kill %d: writer %d has %d steps, and %d were acknowledged", kill, writer, n, acknowledged[writer])
			}
			acknowledged[writer] = n
		}
		check(db.Close())
	}
	t.Logf("%d kills, %d of them in a compaction, and %d acknowledged transactions", kills, compacting, writes)
}

var simulatedDir = must(filepath.Abs("/db"))

func openSimulated(t *testing.T, fsys *simfs.FS, opts keyspace.Options) *keyspace.DB {
	t.Helper()
	config := busyLog(fsys)
	config.Interval = wal.Defaults.Interval
	db, err := keyspace.OpenWith(simulatedDir, opts, config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() }) // some tests break it
	return db
}

func TestPowerCutsAtEveryFileOperation(t *testing.T) {
	for _, mode := range []keyspace.SyncMode{keyspace.SyncAlways, keyspace.SyncEverySecond} {
		type moment struct {
			fs     *simfs.FS
			synced int64
		}
		var synced atomic.Int64
		fsys, moments, r := simfs.New(), make(chan moment, 10_000), rand.New(rand.NewPCG(23, 23))
		fsys.Before(func(simfs.Op) error {
			n := synced.Load()
			moments <- moment{fsys.Killed(), n}
			return nil
		})
		db := openSimulated(t, fsys, keyspace.Options{Sync: mode})
		for i := range sized(40, 1000) {
			n := must(recordStep(db, 0))
			if i%15 == 14 {
				check(db.Compact())
			}
			if mode == keyspace.SyncAlways || i%7 == 6 && db.Sync() == nil {
				synced.Store(n)
			}
		}
		check(db.Close())
		close(moments)
		for m := range moments {
			db := openSimulated(t, m.fs.PowerCut(r), keyspace.Options{})
			if n := stepsIn(t, db)[0]; int64(n) < m.synced {
				t.Fatalf("mode %d: %d steps remain, and %d were synced", mode, n, m.synced)
			}
			check(db.Close())
		}
	}
}

// wantSynced checks that no power cut could now take anything from db.
func wantSynced(t *testing.T, fsys *simfs.FS, db *keyspace.DB) {
	t.Helper()
	want := dump(db)
	for seed := range uint64(sized(5, 20)) {
		sameKeys(t, dump(openSimulated(t, fsys.PowerCut(rand.New(rand.NewPCG(seed, 24))), keyspace.Options{})), want)
	}
}

func TestEveryWayToWriteWaitsForItsSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys, r := simfs.New(), rand.New(rand.NewPCG(25, 25))
		db := openSimulated(t, fsys, keyspace.Options{MaxMemory: 256 << 10, Eviction: keyspace.AllKeysLRU})
		var batch keyspace.Batch
		batch.RPush("list", "a", "b", "c")
		for _, write := range []func() error{
			func() error { return db.Apply(&batch) },
			func() error { _, _, err := db.BLPop(t.Context(), "list"); return err },
			func() error {
				go func() { time.Sleep(time.Second); must(db.RPush("empty", "a", "b")) }()
				_, _, err := db.BLPop(t.Context(), "empty")
				return err
			},
			func() error { return errOf(db.ZAdd("due", keyspace.DueAt("job", time.Now().Add(time.Second)))) },
			func() error { return errOf(db.BZClaimDue(t.Context(), "due", time.Minute, 1)) },
			func() error { return errOf(db.SlidingWindow("limit", 5, time.Hour)) },
			func() error { return db.Set("large", strings.Repeat("x", 150<<10), 0) },
			func() error { return db.Set("evicts", strings.Repeat("y", 150<<10), 0) },
			db.FlushDB,
		} {
			check(write())
			wantSynced(t, fsys, db)
		}
		for range sized(10, 300) {
			check(randomWrite(&db.Commands, r, 2))
			wantSynced(t, fsys, db)
		}
	})
}

func TestSyncEverySecondSyncsByItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys := simfs.New()
		db := openSimulated(t, fsys, keyspace.Options{Sync: keyspace.SyncEverySecond})
		check(db.Set("k", "v", 0))
		due := time.Now().Add(time.Second)
		time.Sleep(time.Second + time.Millisecond)
		equal(t, "LastSync", db.Stats().LastSync, due)
		wantSynced(t, fsys, db)
	})
}

func TestARefusedWriteChangesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys, r := simfs.New(), rand.New(rand.NewPCG(26, 26))
		db := openSimulated(t, fsys, keyspace.Options{})
		for range 100 {
			check(randomWrite(&db.Commands, r, 2))
		}
		check(db.Set("brief", "v", time.Minute))
		synctest.Wait()
		fsys.Limit(1)
		for db.Set("f", "", 0) == nil { // until the space that was taken ahead is gone
			continue
		}
		time.Sleep(time.Hour)
		want := dump(db)
		for range 300 {
			if err := randomWrite(&db.Commands, r, 2); err != nil {
				wantErr(t, "a write", err, keyspace.ErrDiskFull)
				sameKeys(t, dump(db), want)
			} else {
				want = dump(db) // it changed nothing, or was smaller still
			}
		}
		wantErr(t, "FlushDB", db.FlushDB(), keyspace.ErrDiskFull)
		wantErr(t, "Compact", db.Compact(), keyspace.ErrDiskFull)
		sameKeys(t, dump(db), want)
		if stats := db.Stats(); stats.RefusedWrites < 100 || !strings.Contains(stats.CompactionError, "disk is full") {
			t.Errorf("Stats are %+v", stats)
		}
		full := fsys.Killed()
		full.Limit(1)
		sameKeys(t, dump(openSimulated(t, full, keyspace.Options{})), want)

		fsys.Limit(0)
		must(db.RPush("brief", "now a list"))
		time.Sleep(2 * time.Minute)
		if stats := db.Stats(); stats.CompactionError != "" || stats.LastCompaction.IsZero() {
			t.Errorf("Stats are %+v", stats)
		}
		wantSynced(t, fsys, db)
	})
}

func TestAFailedSyncStopsWritesUntilReopening(t *testing.T) {
	fsys := simfs.New()
	db := openSimulated(t, fsys, keyspace.Options{})
	check(db.Set("k", "synced", 0))
	fsys.Before(func(op simfs.Op) error {
		if op.Name == "Sync" {
			return keyspace.ErrDiskFull
		}
		return nil
	})
	err := db.Set("unknown", "v", 0)
	fsys.Before(nil)
	if errors.Is(err, keyspace.ErrDiskFull) {
		t.Error("a write that is visible passes for one that was refused")
	}
	for _, err := range []error{err, db.Set("k", "refused", 0), db.Sync(), db.Compact()} {
		wantErr(t, "a call", err, keyspace.ErrLogFailed)
	}
	equal(t, "k", get(&db.Commands, "k"), "synced")
	wantErr(t, "Close", db.Close(), keyspace.ErrLogFailed)

	db = openSimulated(t, fsys, keyspace.Options{})
	equal(t, "k", get(&db.Commands, "k"), "synced")
	check(errors.Join(db.Set("k", "again", 0), db.Sync()))
	wantSynced(t, fsys, db)
}

func TestExpiryOnAFullDiskAndThenACompaction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys := simfs.New()
		db := openSimulated(t, fsys, keyspace.Options{})
		for _, key := range []string{"emptied", "thinned"} {
			must(db.HSet(key, keyspace.Field{Name: "brief"}))
			must(db.HExpire(key, time.Minute, "brief"))
		}
		must(db.HSet("thinned", keyspace.Field{Name: "lasting"}))
		must(db.Expire("thinned", 30*time.Minute))
		synctest.Wait()
		fsys.Limit(1)
		for db.Set("f", "", 0) == nil {
			continue
		}
		time.Sleep(time.Hour)
		fsys.Limit(0)
		check(errors.Join(db.Compact(), db.Set("k", "v", 0)))
		wantSynced(t, fsys, db)
	})
}

func TestAWriteThatFindsItsWorkDoneWaitsForThat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys := simfs.New()
		db := openSimulated(t, fsys, keyspace.Options{})
		fsys.Before(func(op simfs.Op) error {
			if op.Name == "Sync" {
				time.Sleep(time.Second)
			}
			return nil
		})
		go func() { must(db.SAdd("set", "member")) }()
		synctest.Wait()
		equal(t, "added", must(db.SAdd("set", "member")), 0)
		wantSynced(t, fsys, db)
	})
}
