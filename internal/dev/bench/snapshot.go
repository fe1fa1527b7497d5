package main

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func snapshotRows(b *bench) {
	n := b.n(million)
	db := b.filledDB(n, setString)
	tempDir := func() string {
		dir := must(os.MkdirTemp("", "cinnabar-bench"))
		b.cleanups = append(b.cleanups, func() { os.RemoveAll(dir) })
		return dir
	}
	path := sync.OnceValue(func() string { return filepath.Join(tempDir(), "snapshot") })

	// These servers are apart from the usual ones, since they restart.
	type saver struct {
		*server
		dir string
	}
	savers := sync.OnceValue(func() []saver {
		return generate(len(b.servers), func(i int) saver {
			s := saver{&server{name: b.servers[i].name, kind: b.servers[i].kind}, tempDir()}
			check(s.start("--dir", s.dir))
			b.cleanups = append(b.cleanups, s.stop)
			s.send(n, setCommand, nil)
			return s
		})
	})

	b.row("snapshot of 1M keys: save", func() result {
		db, path := db(), path()
		r := newRace(b, repeats(1), func([]struct{}) int { check(db.SaveFile(path)); return 0 })
		for _, s := range savers() {
			r.against(s.name, times(1), func([]struct{}) int { s.do("SAVE"); return 0 })
		}
		return r.run()
	})
	b.row("snapshot of 1M keys: load, beside a server's start-up", func() result {
		check(db().SaveFile(path()))
		r := newRace(b, repeats(1), func([]struct{}) int { return must(must(keyspace.LoadFile(path(), keyspace.Options{})).DBSize()) })
		for _, s := range savers() {
			s.do("SAVE")
			r.against(s.name, times(1), func([]struct{}) int {
				check(s.start("--dir", s.dir))
				return readReply(s.do("DBSIZE"))
			}).after(func([]struct{}) { s.stop() })
		}
		return r.run()
	})
	b.row("snapshot of 1M keys: longest wait of a write during a save", func() result {
		db, path := db(), path()
		return shortestPause(10*time.Millisecond, 3, func() time.Duration {
			saved := make(chan error, 1)
			save := sync.OnceFunc(func() { go func() { saved <- db.SaveFile(path) }() })
			defer stopCollector()()
			longest := longestWait(b, db, n, func() bool {
				save() // only once the writes have begun
				return len(saved) > 0
			})
			check(<-saved)
			return longest
		})
	})
}
