package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/buntdb"

	"github.com/cinnabar/cinnabar/keyspace"
)

const manyWriters = 64

// tempDir returns a folder that lasts as long as the current group.
func (b *bench) tempDir() string {
	dir := must(os.MkdirTemp("", "cinnabar-bench"))
	b.cleanups = slices.Insert(b.cleanups, 0, func() { os.RemoveAll(dir) })
	return dir
}

func (b *bench) openDB(dir string) *keyspace.DB {
	db := must(keyspace.Open(dir, keyspace.Options{Sync: keyspace.SyncEverySecond}))
	b.cleanups = slices.Insert(b.cleanups, 0, func() { db.Close() })
	return db
}

// longProbe is probe with a 100-byte value. Its digits do not compress away.
func (b *bench) longProbe(i int) probe {
	return probe{key: key(i), value: strings.Join(generate(5, func(int) string { return fmt.Sprintf("%020d", b.rand.Uint64()) }), "")}
}

func durableWriteRows(b *bench) {
	row := func(mode string, writers int, ops size, g goal, serverThinning int, peers ...logKeeper) {
		b.row(fmt.Sprintf("durable: Set, %s, writers: %d", mode, writers), func() result {
			for _, s := range b.servers {
				peers = append(peers, logKeeper{s.name + " AOF over loopback", s.openAOF, serverThinning})
			}
			r := &race[probe]{b: b, draw: sync.OnceValue(picks(b, ops, b.n(million), b.longProbe))}
			for i, k := range slices.Insert(peers, 0, logKeeper{"cinnabar", openCinnabar, 1}) {
				r.entrants = append(r.entrants, entrant[probe]{name: k.name, run: func(inputs []probe) (time.Duration, int) {
					return k.time(mode == "SyncAlways", writers, inputs), 0
				}})
				if i > 0 {
					r.entrants[i].goal = g
				}
			}
			return r.run()
		})
	}
	synced := func(thinning int) []logKeeper {
		return []logKeeper{{"Pebble", openPebble, 1}, {"Badger", openBadger, thinning}, {"bbolt", openBolt, thinning}, {"BuntDB", openLoggedBunt, thinning}}
	}
	row("SyncAlways", 1, 5*hundred, times(1), 1, synced(1)...)
	row("SyncAlways", manyWriters, 32*thousand, times(2), 4, synced(32)...)
	for _, writers := range []int{1, manyWriters} { // long enough for several compactions
		row("SyncEverySecond", writers, million, times(4), 200, logKeeper{"BuntDB", openLoggedBunt, 16}, logKeeper{"Badger", openBadger, 50})
	}
}

// time gives each turn a new store, so that none works during another's.
func (k logKeeper) time(always bool, writers int, inputs []probe) time.Duration {
	dir := must(os.MkdirTemp("", "cinnabar-bench"))
	defer os.RemoveAll(dir)
	store, n, errs := k.open(dir, always), len(inputs)/k.thinning, make([]error, writers)
	start := time.Now()
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for _, p := range inputs[w*n/writers : (w+1)*n/writers] {
				if err := store.set(p.key, p.value); err != nil {
					errs[w] = err
				}
			}
		})
	}
	wg.Wait()
	elapsed := time.Since(start)
	check(errors.Join(append(errs, store.close())...))
	return elapsed * time.Duration(len(inputs)) / time.Duration(n)
}

func durableReadRow(b *bench) {
	b.row("durable: Get, 1M keys", func() result {
		n := b.n(million)
		get := func(db *keyspace.DB) loop[string] {
			return each(func(k string) int { v, _, _ := db.Get(k); return read(v) })
		}
		durable := fill(b.openDB(b.tempDir()), n, setString)
		check(durable.Sync())
		return newRace(b, picks(b, 200*thousand, n, key), get(durable)).against("in memory", times(0.95), get(b.filledDB(n, setString)())).run()
	})
}

func reopenRows(b *bench) {
	n := b.n(million)
	row := func(from string, compact bool, serverArgs ...string) {
		b.row("durable: reopen 1M keys from "+from, func() result {
			dir, order := b.tempDir(), b.rand.Perm(n)
			db := fill(b.openDB(dir), n, func(db *keyspace.DB, i int) { setString(db, order[i]) })
			if compact {
				check(db.Compact())
			} else if !db.Stats().LastCompaction.IsZero() {
				check(errors.New("the log was compacted"))
			}
			r := newRace(b, repeats(1), func([]struct{}) int {
				db = b.openDB(dir)
				return must(db.DBSize())
			}).after(func([]struct{}) { check(db.Close()) })

			bunt := openBuntFile(dir)
			check(bunt.SetConfig(buntdb.Config{SyncPolicy: buntdb.EverySecond, AutoShrinkDisabled: true}))
			check(bunt.Update(func(tx *buntdb.Tx) error {
				fill(tx, n, func(tx *buntdb.Tx, i int) { check(err3(tx.Set(key(order[i]), value(order[i]), nil))) })
				return nil
			}))
			defer func() { bunt.Close() }()
			if compact {
				check(bunt.Shrink()) // which rewrites its log in the order of the keys
			}
			r.against("BuntDB", times(4), func([]struct{}) (keys int) {
				bunt = openBuntFile(dir)
				check(bunt.View(func(tx *buntdb.Tx) (err error) { keys, err = tx.Len(); return err }))
				return keys
			}).after(func([]struct{}) { check(bunt.Close()) })

			for _, running := range b.servers {
				s, args := &server{name: running.name, kind: running.kind}, append([]string{"--dir", b.tempDir()}, serverArgs...)
				check(s.start(args...))
				defer s.stop()
				s.send(n, func(i int) command { return setCommand(order[i]) }, nil)
				s.do("SAVE")
				r.against(s.name, times(2), func([]struct{}) int {
					check(s.start(args...))
					return readReply(s.do("DBSIZE"))
				}).after(func([]struct{}) { s.stop() })
			}
			return r.run()
		})
	}
	row("the log", false, "--appendonly", "yes", "--auto-aof-rewrite-percentage", "0")
	row("a snapshot", true)
}

func logSizeRows(b *bench) {
	n := b.n(million)
	b.row("durable: bytes logged for one of 1M members, beyond it and its key", func() result {
		dir := b.tempDir()
		check(fill(b.openDB(dir), n, zadd).Close())
		db := must(keyspace.Open(dir, keyspace.Options{})) // which logs more than the other mode
		defer db.Close()
		check(db.Compact())
		zadd(db, n)
		extra := db.Stats().LogBytes - int64(len("zset")+len(key(n)))
		return result{unit: byteCount, ours: single("cinnabar", atMost(32, byteCount), float64(extra))}
	})
	b.row("durable: most bytes of files, while 1M keys are overwritten ten times", func() result {
		dir, peak := b.tempDir(), 0.0
		db, probes := b.openDB(dir), shuffled(b, n, b.longProbe)()
		for i := range 10 * n {
			check(db.Set(probes[i%n].key, probes[i%n].value, 0))
			if i%1000 == 0 {
				peak = max(peak, sizeOfFiles(dir))
			}
		}
		check(errors.Join(db.Compact(), db.Close()))
		return result{unit: byteCount, ours: single("cinnabar", atMost(3*sizeOfFiles(dir)+128<<20, byteCount), peak)}
	})
}

func sizeOfFiles(dir string) (bytes float64) {
	for _, entry := range must(os.ReadDir(dir)) {
		if info, err := entry.Info(); err == nil { // it may have gone since
			bytes += float64(info.Size())
		}
	}
	return bytes
}
