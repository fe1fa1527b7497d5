package main

import (
	"math/rand/v2"
	"path/filepath"
	"sync"

	"github.com/cinnabar/cinnabar/keyspace"
)

func snapshotRow(b *bench) {
	n := b.n(million)
	b.row("durable: save a snapshot of 1M keys", func() result {
		db, path := b.filledDB(n, setString)(), filepath.Join(b.tempDir(), "snapshot")
		b.sendAll(n, setCommand)
		r := newRace(b, repeats(1), func([]struct{}) int { check(db.SaveFile(path)); return 0 })
		for _, s := range b.servers {
			r.against(s.name, goal{}, func([]struct{}) int { s.do("SAVE"); return 0 })
		}
		return r.run()
	})
}

func snapshotPauseRows(b *bench) {
	savePauseRows(b, "a snapshot", func() *keyspace.DB { return b.newDB(keyspace.Options{}) }, func(db *keyspace.DB) func() error {
		path := filepath.Join(b.tempDir(), "snapshot")
		return func() error { return db.SaveFile(path) }
	})
}

func compactionPauseRows(b *bench) {
	savePauseRows(b, "a compaction", func() *keyspace.DB { return b.openDB(b.tempDir()) }, func(db *keyspace.DB) func() error { return db.Compact })
}

// oneElementWrites both fill a DB and edit it. Given an old number, most change an element.
var oneElementWrites = []namedWrite{
	{"Set", setString},
	{"HSet", func(db *keyspace.DB, i int) { must(db.HSet("hash", field(key(i), value(rand.IntN(scoreLimit))))) }},
	{"ZIncrBy", func(db *keyspace.DB, i int) { must(db.ZIncrBy("zset", key(i), score(i))) }},
	{"SAdd", func(db *keyspace.DB, i int) { must(db.SAdd("set", key(rand.IntN(scoreLimit)+i))) }},
	{"RPush", rpush},
	{"XAdd", func(db *keyspace.DB, i int) { must(db.XAdd("stream", field("value", value(i)))) }},
}

// savePauseRows edit every key and collection of a DB while it is being saved.
func savePauseRows(b *bench, what string, open func() *keyspace.DB, saver func(*keyspace.DB) func() error) {
	n := b.n(million)
	db := sync.OnceValue(func() *keyspace.DB {
		db := open()
		for _, w := range oneElementWrites {
			fill(db, n, w.run)
		}
		return db
	})
	b.pauseRows("a write, during "+what+" of 1M keys and five collections of 1M", func() func(bool) pause {
		db, done := db(), make(chan error, 1)
		save := saver(db)
		return func(bool) pause {
			start := sync.OnceFunc(func() { go func() { done <- save() }() })
			longest := longestWait(b, db, n, oneElementWrites, func() bool {
				start() // only once the writes have begun
				return len(done) > 0
			})
			check(<-done)
			return longest
		}
	})
}
