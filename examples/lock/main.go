// Lock shows a lease, in lease.go, that only its owner can extend or release.
// It runs in this process, or with -redis HOST:PORT on a Redis or Valkey server,
// where it uses one key. Only the constructor differs.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

const lockKey = "cinnabar:example:lock"

func main() {
	addr := flag.String("redis", "", "use the server at `host:port` instead of this process")
	flag.Parse()
	if err := run(context.Background(), os.Stdout, *addr); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, addr string) error {
	if addr == "" {
		db, err := keyspace.New(keyspace.Options{})
		if err != nil {
			return err
		}
		defer db.Close()
		return contend(ctx, w, db)
	}

	client := redis.NewClient(&redis.Options{Addr: addr})
	defer client.Close()
	db, err := remote.New(client)
	if err != nil {
		return err
	}
	return contend(ctx, w, db)
}

func contend(ctx context.Context, w io.Writer, store keyspace.Store) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	ana := newLease(store, lockKey, time.Second)
	bo := newLease(store, lockKey, time.Second)

	fmt.Fprintln(w, "ana and bo want the same lock, whose lease lasts 1s")
	start := time.Now()
	for _, step := range []struct {
		what string
		do   func() error
	}{
		{"ana takes it", ana.tryAcquire},
		{"bo tries to take it", bo.tryAcquire},
		{"bo tries to release it", bo.release},
		{"ana works, then extends it", func() error { time.Sleep(200 * time.Millisecond); return ana.extend() }},
		{"ana stalls; bo waits for it", func() error { return bo.acquire(ctx) }},
		{"ana wakes and tries to extend", ana.extend},
		{"ana tries to release it", ana.release},
		{"bo releases it", bo.release},
	} {
		outcome := "ok"
		if err := step.do(); errors.Is(err, errHeld) || errors.Is(err, errNotOwner) {
			outcome = "refused: " + err.Error()
		} else if err != nil {
			return fmt.Errorf("%s: %w", step.what, err)
		}
		fmt.Fprintf(w, "  %.1fs  %-30s %s\n", time.Since(start).Seconds(), step.what, outcome)
	}
	return nil
}
