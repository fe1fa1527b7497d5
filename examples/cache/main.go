// Cache shows a read-through cache with a TTL and a memory bound, logins with
// sliding expiry, and counters and sequence numbers that outlast a restart. The
// parts to copy are in cache.go.
//
// Eviction may drop any key, so the cache has a DB to itself.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func main() {
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(w io.Writer) error {
	for _, part := range []func(io.Writer) error{caching, logins, restart} {
		if err := part(w); err != nil {
			return err
		}
	}
	return nil
}

func caching(w io.Writer) error {
	cache, err := keyspace.New(keyspace.Options{MaxMemory: 1 << 20, Eviction: keyspace.AllKeysLRU})
	if err != nil {
		return err
	}
	defer cache.Close()

	loads := 0
	render := func(string) (string, error) {
		loads++
		return strings.Repeat("x", 1024), nil
	}

	fmt.Fprintln(w, "A page is cached for 300ms")
	for _, pause := range []time.Duration{0, 100 * time.Millisecond, 300 * time.Millisecond} {
		time.Sleep(pause)
		if _, err := readThrough(cache, "/home", 300*time.Millisecond, render); err != nil {
			return err
		}
		fmt.Fprintf(w, "  read after a pause of %-5v  loads so far: %d\n", pause, loads)
	}

	fmt.Fprintln(w, "\n5000 pages of 1 KiB go through a cache of 1024 KiB")
	for i := range 5000 {
		if _, err := readThrough(cache, fmt.Sprint("/page/", i), time.Hour, render); err != nil {
			return err
		}
	}
	stats := cache.Stats()
	fmt.Fprintf(w, "  it holds %d in %d KiB, and has evicted %d\n", stats.Keys, stats.Bytes>>10, stats.Evictions)
	return nil
}

func logins(w io.Writer) error {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	token, err := logIn(db, "ana")
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "\nA login ends after %v without a request\n", idleLimit)
	for _, pause := range []time.Duration{300 * time.Millisecond, 300 * time.Millisecond, 600 * time.Millisecond} {
		time.Sleep(pause)
		user, ok, err := whoIs(db, token)
		if err != nil {
			return err
		}
		if !ok {
			user = "nobody"
		}
		fmt.Fprintf(w, "  %v later, %s is logged in\n", pause, user)
	}
	return nil
}

func restart(w io.Writer) error {
	dir, err := os.MkdirTemp("", "cinnabar-cache-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "state.snapshot")

	fmt.Fprintln(w, "\nA service counts 3 visits and reserves 1000 ids")
	if err := serve(w, path); err != nil {
		return err
	}
	fmt.Fprintln(w, "It restarts from its snapshot, and does the same again")
	return serve(w, path)
}

// serve is one life of a service, from loading its state to saving it.
func serve(w io.Writer, path string) error {
	db, err := open(path)
	if err != nil {
		return err
	}
	defer db.Close()

	first, last, err := reserveIDs(db, path, 1000)
	if err != nil {
		return err
	}
	visits, err := db.IncrBy("visits", 3)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "  %d visits in all; ids %d to %d\n", visits, first, last)
	return db.SaveFile(path)
}
