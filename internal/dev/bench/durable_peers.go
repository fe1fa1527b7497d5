package main

import (
	"context"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2"
	"github.com/dgraph-io/badger/v4"
	"github.com/redis/go-redis/v9"
	"github.com/tidwall/buntdb"
	"go.etcd.io/bbolt"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A logged store is open on a folder, and safe for concurrent use.
type loggedStore struct {
	set   func(key, value string) error
	close func() error
}

// A logKeeper opens a store that syncs every write, or else about every second.
type logKeeper struct {
	name string
	open func(dir string, always bool) loggedStore
	// It is given one write in so many, to keep the run short.
	thinning int
}

func openCinnabar(dir string, always bool) loggedStore {
	opts := keyspace.Options{Sync: keyspace.SyncEverySecond}
	if always {
		opts.Sync = keyspace.SyncAlways
	}
	db := must(keyspace.Open(dir, opts))
	return loggedStore{func(k, v string) error { return db.Set(k, v, 0) }, db.Close}
}

type quietPebble struct{ pebble.Logger }

func (quietPebble) Infof(string, ...any) {}

// openPebble always syncs, since otherwise it loses writes to a kill.
func openPebble(dir string, _ bool) loggedStore {
	db := must(pebble.Open(dir, &pebble.Options{Logger: quietPebble{pebble.DefaultLogger}}))
	return loggedStore{func(k, v string) error { return db.Set([]byte(k), []byte(v), pebble.Sync) }, db.Close}
}

func openBadger(dir string, always bool) loggedStore {
	db := must(badger.Open(badger.DefaultOptions(dir).WithSyncWrites(always).WithLogger(nil)))
	return loggedStore{func(k, v string) error {
		return db.Update(func(tx *badger.Txn) error { return tx.Set([]byte(k), []byte(v)) })
	}, db.Close}
}

func openBuntFile(dir string) *buntdb.DB { return must(buntdb.Open(filepath.Join(dir, "bunt"))) }

func openLoggedBunt(dir string, always bool) loggedStore {
	db := openBuntFile(dir)
	if always {
		var config buntdb.Config
		check(db.ReadConfig(&config))
		config.SyncPolicy = buntdb.Always
		check(db.SetConfig(config))
	}
	return loggedStore{func(k, v string) error {
		return db.Update(func(tx *buntdb.Tx) error { return err3(tx.Set(k, v, nil)) })
	}, db.Close}
}

// openBolt always syncs, since otherwise a power cut can corrupt its file.
func openBolt(dir string, _ bool) loggedStore {
	db, bucket := must(bbolt.Open(filepath.Join(dir, "bolt"), 0o600, nil)), []byte("keys")
	check(db.Update(func(tx *bbolt.Tx) error { return err2(tx.CreateBucket(bucket)) }))
	return loggedStore{func(k, v string) error {
		return db.Update(func(tx *bbolt.Tx) error { return tx.Bucket(bucket).Put([]byte(k), []byte(v)) })
	}, db.Close}
}

// openAOF starts another server of s's kind. Its own time for a command leaves
// out the log, so it is timed by its clients.
func (s *server) openAOF(dir string, always bool) loggedStore {
	logging, policy := &server{name: s.name, kind: s.kind}, "everysec"
	if always {
		policy = "always"
	}
	check(logging.start("--dir", dir, "--appendonly", "yes", "--appendfsync", policy))
	client := redis.NewClient(&redis.Options{Addr: logging.process.Addr, PoolSize: manyWriters, ReadTimeout: -1})
	return loggedStore{func(k, v string) error { return client.Set(context.Background(), k, v, 0).Err() }, func() error {
		defer logging.stop()
		return client.Close()
	}}
}
