package main

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// readThrough returns the cached value of key, or loads it and keeps it for ttl.
// Goroutines that miss together each load; if loads are dear, pass them through
// golang.org/x/sync/singleflight.
func readThrough(cache *keyspace.DB, key string, ttl time.Duration, load func(key string) (string, error)) (string, error) {
	value, ok, err := cache.Get(key)
	if ok || err != nil {
		return value, err
	}
	if value, err = load(key); err != nil {
		return "", err
	}
	// A value too large for the cache is still a good answer.
	if err := cache.Set(key, value, ttl); err != nil && !errors.Is(err, keyspace.ErrOutOfMemory) {
		return "", err
	}
	return value, nil
}

// open loads the snapshot at path, or starts empty if there is none yet. A
// damaged snapshot is an error, so that it is never saved over.
func open(path string) (*keyspace.DB, error) {
	db, err := keyspace.LoadFile(path, keyspace.Options{})
	if errors.Is(err, fs.ErrNotExist) {
		return keyspace.New(keyspace.Options{})
	}
	return db, err
}

// reserveIDs returns a block of n numbers, which the caller may then hand out
// without asking. It saves first, or a crash could issue the block again.
func reserveIDs(db *keyspace.DB, path string, n int64) (first, last int64, err error) {
	if last, err = db.IncrBy("last-id", n); err != nil {
		return 0, 0, err
	}
	if err := db.SaveFile(path); err != nil {
		return 0, 0, err
	}
	return last - n + 1, last, nil
}

// idleLimit is short so that the demonstration is.
const idleLimit = 500 * time.Millisecond

func logIn(db *keyspace.DB, user string) (token string, err error) {
	token = rand.Text()
	return token, db.Set("login:"+token, user, idleLimit)
}

// whoIs returns the user who holds token, and starts their idle time afresh.
func whoIs(db *keyspace.DB, token string) (user string, ok bool, err error) {
	return db.GetEx("login:"+token, idleLimit)
}
