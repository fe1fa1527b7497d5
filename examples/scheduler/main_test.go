package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

func TestStory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := run(t.Context(), &out); err != nil {
			t.Fatal(err)
		}
		// Retries wait 0.2s and then 0.4s. The photo returns at 0.1s + the lease.
		const want = `Three jobs, each with 3 attempts and a lease of 800ms
  0.1s  worker A  resize photo  attempt 1: the worker dies
  0.2s  worker B  call webhook  attempt 1: no answer
  0.3s  worker B  send email    attempt 1: mail server busy
  0.4s  worker B  call webhook  attempt 2: no answer
  0.5s  worker B  send email    attempt 2: done
  0.8s  worker B  call webhook  attempt 3: no answer
  0.9s  worker B  resize photo  attempt 2: done
  given up: ["call webhook"]

Trials: ana's lasts 0.3s, bo's 0.2s and cy's 0.1s, but bo subscribes
  0.1s  cy's trial runs out
  0.3s  ana's trial runs out
`
		if out.String() != want {
			t.Errorf("got:\n%s\nwant:\n%s", &out, want)
		}
	})
}

func TestJobThatKillsEveryWorkerIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, err := keyspace.New(keyspace.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		if err := schedule(db, "poison", time.Now()); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		for want := int64(1); want <= maxAttempts; want++ {
			if _, attempt, err := claim(ctx, db); attempt != want || err != nil {
				t.Fatalf("attempt %d, %v; want %d", attempt, err, want)
			}
		}
		if _, _, err := claim(ctx, db); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("one claim too many: %v", err)
		}
		if keys, err := db.Keys("*"); !slices.Equal(keys, []string{failedKey}) || err != nil {
			t.Errorf("the keys left are %v, %v; want only %s", keys, err, failedKey)
		}
	})
}
