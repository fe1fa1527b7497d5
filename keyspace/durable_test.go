package keyspace_test

import (
	"bytes"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func openDB(t testing.TB, dir string, opts keyspace.Options) *keyspace.DB {
	t.Helper()
	db, err := keyspace.Open(dir, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { check(db.Close()) })
	return db
}

// filesIn returns the contents of each file, by name.
func filesIn(dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(dir)) {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(dir, entry.Name()))))
	}
	return files
}

func TestReopeningGivesTheSameKeys(t *testing.T) {
	dir, r := filepath.Join(t.TempDir(), "new", "db"), rand.New(rand.NewPCG(20, 20))
	opts := keyspace.Options{Sync: keyspace.SyncEverySecond}
	var want map[string]string
	for round := range sized(6, 60) {
		db := openDB(t, dir, opts)
		sameKeys(t, dump(db), want)
		for i := range 600 {
			if i%10 > 0 {
				check(randomWrite(&db.Commands, r, 6))
				continue
			}
			outcome := []error{nil, errAbort}[r.IntN(2)]
			wantErr(t, "UpdateAll", db.UpdateAll(func(tx *keyspace.Tx) error {
				check(errors.Join(randomWrite(&tx.Commands, r, 6), randomWrite(&tx.Commands, r, 6)))
				return outcome
			}), outcome)
			if i == 300 && round%2 == 1 {
				check(db.Compact())
			}
			if i == 100 && round%5 == 4 {
				check(db.FlushDB())
			}
		}
		want = dump(db)
		check(db.Close())
	}
	sameKeys(t, dump(must(keyspace.LoadDir(dir, keyspace.Options{}))), want)
}

func TestCompactingBesideWriters(t *testing.T) {
	dir := t.TempDir()
	db := openDB(t, dir, keyspace.Options{Sync: keyspace.SyncEverySecond})
	done := make(chan struct{}, 3)
	for seed := range uint64(cap(done)) {
		go func() {
			r := rand.New(rand.NewPCG(seed, 21))
			for range sized(2000, 100_000) {
				check(randomWrite(&db.Commands, r, 50))
			}
			done <- struct{}{}
		}()
	}
	for len(done) == 0 {
		check(db.Compact())
	}
	for range cap(done) {
		<-done
	}
	want := dump(db)
	check(db.Close())
	sameKeys(t, dump(openDB(t, dir, keyspace.Options{})), want)
}

func TestDeadlinesApplyOnlyAfterReplay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		db := openDB(t, dir, keyspace.Options{})
		check(errors.Join(db.Set("kept", "v", time.Minute), db.Set("gone", "v", time.Minute), db.Set("counter", "7", time.Second)))
		must(db.HSet("hash", keyspace.Field{Name: "kept", Value: "v"}, keyspace.Field{Name: "gone", Value: "v"}))
		must(db.HExpire("hash", time.Minute, "kept", "gone"))
		check(db.Compact())
		must(db.Persist("kept"))
		must(db.HPersist("hash", "kept"))
		time.Sleep(2 * time.Second)
		must(db.Incr("counter")) // which starts again from nothing
		check(db.Close())

		time.Sleep(time.Hour)
		db = openDB(t, dir, keyspace.Options{})
		equal(t, "keys", must(db.DBSize()), 3)
		equal(t, "values", get(&db.Commands, "kept")+get(&db.Commands, "counter"), "v1")
		equal(t, "fields", must(db.HKeys("hash")), []string{"kept"})
	})
}

func TestReopeningUnderASmallerBound(t *testing.T) {
	dir := t.TempDir()
	db := openDB(t, dir, keyspace.Options{Sync: keyspace.SyncEverySecond})
	for i := range 2000 {
		check(db.Set(name("k", i), strings.Repeat("v", 1000), 0))
	}
	check(db.Close())
	before := filesIn(dir)
	for _, policy := range []keyspace.Eviction{keyspace.NoEviction, keyspace.VolatileLRU} {
		wantErr(t, "Open", errOf(keyspace.Open(dir, keyspace.Options{MaxMemory: 1 << 20, Eviction: policy})), keyspace.ErrOutOfMemory)
		equal(t, "files", filesIn(dir), before)
	}

	db = openDB(t, dir, keyspace.Options{MaxMemory: 1 << 20, Eviction: keyspace.AllKeysLRU, Sync: keyspace.SyncEverySecond})
	for i := range 500 {
		check(db.Set(name("later", i), strings.Repeat("v", 1000), 0))
	}
	want := dump(db)
	if len(want) < 500 || len(want) > 1048 {
		t.Errorf("%d keys of 1,000 bytes are in 1 MiB", len(want))
	}
	check(db.Close())
	sameKeys(t, dump(openDB(t, dir, keyspace.Options{})), want) // what was evicted stays so
}

func TestOneOpenerAtATime(t *testing.T) {
	dir := t.TempDir()
	db := openDB(t, dir, keyspace.Options{})
	wantErr(t, "Open", errOf(keyspace.Open(dir, keyspace.Options{})), keyspace.ErrLocked)
	wantErr(t, "LoadDir", errOf(keyspace.LoadDir(dir, keyspace.Options{})), keyspace.ErrLocked)
	wantErr(t, "Salvage", errOf(keyspace.Salvage(dir, t.TempDir())), keyspace.ErrLocked)
	check(db.Close())
	wantErr(t, "Sync", db.Sync(), keyspace.ErrClosed)
	wantErr(t, "Compact", db.Compact(), keyspace.ErrClosed)
	wantErr(t, "Set", db.Set("k", "v", 0), keyspace.ErrClosed)
	equal(t, "Stats", db.Stats(), keyspace.Stats{})
	openDB(t, dir, keyspace.Options{})
}

func TestDurabilityRefusesMisuse(t *testing.T) {
	dir := t.TempDir()
	wantErr(t, "Open", errOf(keyspace.Open(dir, keyspace.Options{Sync: 2})), keyspace.ErrInvalidOptions)
	wantErr(t, "Open", errOf(keyspace.Open(dir, keyspace.Options{MaxMemory: -1})), keyspace.ErrInvalidOptions)
	wantErr(t, "Open", errOf(keyspace.Open("", keyspace.Options{})), fs.ErrInvalid)
	wantErr(t, "New", errOf(keyspace.New(keyspace.Options{Sync: keyspace.SyncEverySecond})), keyspace.ErrInvalidOptions)
	wantErr(t, "LoadDir", errOf(keyspace.LoadDir(dir, keyspace.Options{})), fs.ErrNotExist)
	wantErr(t, "Sync", newDB(t, keyspace.Options{}).Sync(), errors.ErrUnsupported)
	wantErr(t, "Compact", new(keyspace.DB).Compact(), keyspace.ErrClosed)
	equal(t, "files", len(filesIn(dir)), 0)
	check(os.WriteFile(filepath.Join(dir, "cinnabar2-0123456789ab-manifest"), nil, 0o600))
	wantErr(t, "Open", errOf(keyspace.Open(dir, keyspace.Options{})), keyspace.ErrLogVersion)
}

func TestRestoreStartsADirectoryFromASnapshot(t *testing.T) {
	dir, source := t.TempDir(), everyType(t)
	var backup bytes.Buffer
	check(source.Save(&backup))
	wantErr(t, "Restore", keyspace.Restore(strings.NewReader("some other file"), dir), keyspace.ErrNotSnapshot)
	wantErr(t, "Restore", keyspace.Restore(bytes.NewReader(backup.Bytes()[:backup.Len()-1]), dir), keyspace.ErrCorruptSnapshot)
	check(keyspace.Restore(bytes.NewReader(backup.Bytes()), dir))
	wantErr(t, "Restore", keyspace.Restore(&backup, dir), fs.ErrExist)
	sameKeys(t, dump(openDB(t, dir, keyspace.Options{})), dump(source))
}

// damageText changes the first place where text is in a file of dir.
func damageText(dir, text string) (path string) {
	for name, contents := range filesIn(dir) {
		if strings.Contains(contents, text) {
			path = filepath.Join(dir, name)
			check(os.WriteFile(path, []byte(strings.Replace(contents, text, strings.ToUpper(text), 1)), 0o600))
		}
	}
	return path
}

func TestSalvageCopiesWhatPrecedesTheDamage(t *testing.T) {
	dir, newDir := t.TempDir(), t.TempDir()
	db := openDB(t, dir, keyspace.Options{})
	check(errors.Join(db.Set("a", "in the snapshot", 0), db.Compact(), db.Set("b", "in the log", 0)))
	want := dump(db)
	check(errors.Join(db.Set("c", "damaged", 0), db.Set("a", "later", 0), db.Close()))
	equal(t, "report", must(keyspace.Salvage(dir, t.TempDir())), keyspace.SalvageReport{Keys: 3, Commits: 3})

	path := damageText(dir, "damaged")
	before := filesIn(dir)
	_, err := keyspace.Open(dir, keyspace.Options{})
	if !errors.Is(err, keyspace.ErrCorruptLog) || !strings.Contains(err.Error(), path+" at offset ") {
		t.Errorf("Open: error is %v", err)
	}
	wantErr(t, "Salvage", errOf(keyspace.Salvage(dir, dir)), fs.ErrExist)
	report := must(keyspace.Salvage(dir, newDir))
	if report.Keys != 2 || report.Commits != 1 || !errors.Is(report.Damage, keyspace.ErrCorruptLog) || report.LostBytes < int64(len("damagedlater")) {
		t.Errorf("the report is %+v", report)
	}
	equal(t, "files", filesIn(dir), before)
	sameKeys(t, dump(openDB(t, newDir, keyspace.Options{})), want)
}

func TestSalvageOfADamagedSnapshotKeepsOnlyWholeKeys(t *testing.T) {
	dir, newDir := t.TempDir(), t.TempDir()
	db := openDB(t, dir, keyspace.Options{Sync: keyspace.SyncEverySecond})
	for i := range 40_000 {
		must(db.RPush(name("list", i%20), name("element ", i)))
	}
	whole := dump(db)
	check(errors.Join(db.Compact(), db.Set("later", "v", 0), db.Close()))
	path := must(filepath.Glob(filepath.Join(dir, "*.snapshot")))[0]
	file := must(os.ReadFile(path))
	file[len(file)*3/4] ^= 1
	check(os.WriteFile(path, file, 0o600))

	wantErr(t, "Open", errOf(keyspace.Open(dir, keyspace.Options{})), keyspace.ErrCorruptLog)
	report := must(keyspace.Salvage(dir, newDir))
	got := dump(openDB(t, newDir, keyspace.Options{}))
	if report.Keys != len(got) || len(got) == 0 || len(got) >= len(whole) || report.Commits != 0 {
		t.Errorf("%d keys of %d, and the report is %+v", len(got), len(whole), report)
	}
	for key := range got {
		equal(t, key, got[key], whole[key])
	}
}

func TestAnElementLogsLittleMoreThanItself(t *testing.T) {
	db := openDB(t, t.TempDir(), keyspace.Options{})
	check(db.UpdateAll(func(tx *keyspace.Tx) error {
		for i := range 5000 {
			m := name("m", i)
			check(errors.Join(errOf(tx.SAdd("s", m)), errOf(tx.RPush("l", m)), errOf(tx.HSet("h", keyspace.Field{Name: m})), errOf(tx.ZAdd("z", keyspace.Z{Member: m}))))
		}
		return errOf(tx.SetBit("b", 1<<24, true))
	}))
	const element = "an element"
	for command, write := range map[string]func() error{
		"SAdd":   func() error { return errOf(db.SAdd("s", element)) },
		"RPush":  func() error { return errOf(db.RPush("l", element)) },
		"HSet":   func() error { return errOf(db.HSet("h", keyspace.Field{Name: element})) },
		"ZAdd":   func() error { return errOf(db.ZAdd("z", keyspace.Z{Member: element, Score: 0.1})) },
		"LTrim":  func() error { return db.LTrim("l", 2000, -1) },
		"SetBit": func() error { return errOf(db.SetBit("b", 1<<20, true)) },
	} {
		before := db.Stats().LogBytes
		check(write())
		if n := db.Stats().LogBytes - before; n == 0 || n > int64(1+len(element)+32) {
			t.Errorf("%s logs %d bytes", command, n)
		}
	}
}

func TestATransactionCannotCloseOrCompactItsDB(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := openDB(t, t.TempDir(), keyspace.Options{CheckSlots: true})
		for _, transact := range []func([]string, func(*keyspace.Tx) error) error{db.Update, db.View} {
			check(db.Set("k", "v", 0))
			check(transact([]string{"k"}, func(*keyspace.Tx) error {
				if db.Close() == nil || db.Compact() == nil {
					t.Error("Close or Compact ran in a transaction")
				}
				return db.Sync()
			}))
			equal(t, "CompactionError", db.Stats().CompactionError, "")
			check(db.Compact())
		}
	})
}
