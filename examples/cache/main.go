// Cache shows a read-through cache with a TTL and a memory bound, logins with
// sliding expiry, and counters and sequence numbers that outlast a restart.
//
// Eviction may drop any key, so the cache has a DB to itself.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/cache"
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
	db, err := keyspace.New(keyspace.Options{MaxMemory: 1 << 20, Eviction: keyspace.AllKeysLRU})
	if err != nil {
		return err
	}
	defer db.Close()
	pages, err := cache.New(db, cache.Options[string]{Prefix: "page:", TTL: 300 * time.Millisecond})
	if err != nil {
		return err
	}
	archive, err := cache.New(db, cache.Options[string]{Prefix: "archive:", TTL: time.Hour, Jitter: 0.1})
	if err != nil {
		return err
	}

	ctx, loads := context.Background(), 0
	render := func(context.Context) (string, error) {
		loads++
		return strings.Repeat("x", 1024), nil
	}

	fmt.Fprintln(w, "A page is cached for 300ms")
	for _, pause := range []time.Duration{0, 100 * time.Millisecond, 300 * time.Millisecond} {
		time.Sleep(pause)
		if _, err := pages.GetOrLoad(ctx, "/home", render); err != nil {
			return err
		}
		fmt.Fprintf(w, "  read after a pause of %-5v  loads so far: %d\n", pause, loads)
	}

	fmt.Fprintln(w, "\n5000 pages of 1 KiB go through a cache of 1024 KiB")
	for i := range 5000 {
		if _, err := archive.GetOrLoad(ctx, fmt.Sprint("/page/", i), render); err != nil {
			return err
		}
	}
	stats := db.Stats()
	fmt.Fprintf(w, "  it holds %d in %d KiB, and has evicted %d\n", stats.Keys, stats.Bytes>>10, stats.Evictions)
	return nil
}

func logins(w io.Writer) error {
	db, err := keyspace.New(keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	const idleLimit = 500 * time.Millisecond
	login := "login:" + rand.Text()
	if err := db.Set(login, "ana", idleLimit); err != nil {
		return err
	}
	fmt.Fprintf(w, "\nA login ends after %v without a request\n", idleLimit)
	for _, pause := range []time.Duration{300 * time.Millisecond, 300 * time.Millisecond, 600 * time.Millisecond} {
		time.Sleep(pause)
		user, ok, err := db.GetEx(login, idleLimit) // which starts the idle time afresh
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

	fmt.Fprintln(w, "\nA service counts 3 visits and reserves 1000 ids")
	if err := serve(w, dir); err != nil {
		return err
	}
	fmt.Fprintln(w, "It restarts, and does the same again")
	return serve(w, dir)
}

// serve is one life of a service. What a write has returned survives a crash, so no
// block of ids is issued twice.
func serve(w io.Writer, dir string) error {
	db, err := keyspace.Open(dir, keyspace.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	last, err := db.IncrBy("last-id", 1000)
	if err != nil {
		return err
	}
	visits, err := db.IncrBy("visits", 3)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "  %d visits in all; ids %d to %d\n", visits, last-999, last)
	return nil
}
