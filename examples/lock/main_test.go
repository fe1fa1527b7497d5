package main

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
)

// Extended at 0.2s, ana's lease runs out at 1.2s.
const want = `ana and bo want the same lock, whose lease lasts 1s
  0.0s  ana takes it                   ok
  0.0s  bo tries to take it            refused: someone else holds the lock
  0.0s  bo tries to release it         refused: not the owner
  0.2s  ana works, then extends it     ok
  1.2s  ana stalls; bo waits for it    ok
  1.2s  ana wakes and tries to extend  refused: not the owner
  1.2s  ana tries to release it        refused: not the owner
  1.2s  bo releases it                 ok
`

func TestStory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		if err := run(t.Context(), &out, ""); err != nil || out.String() != want {
			t.Errorf("error %v; got:\n%s\nwant:\n%s", err, &out, want)
		}
	})
}

func TestStoryOnAServer(t *testing.T) {
	times := regexp.MustCompile(`\d+\.\ds`) // which follow the real clock here
	for _, kind := range []testserver.Kind{testserver.Redis, testserver.Valkey} {
		t.Run(kind.String(), func(t *testing.T) {
			var out strings.Builder
			err := run(t.Context(), &out, testserver.Start(t, kind).Addr)
			if err != nil || times.ReplaceAllString(out.String(), "") != times.ReplaceAllString(want, "") {
				t.Errorf("error %v; got:\n%s\nwant:\n%s", err, &out, want)
			}
		})
	}
}

func TestAcquireGivesUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, err := keyspace.New(keyspace.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		if err := newLease(db, "k", time.Hour).tryAcquire(); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if err := newLease(db, "k", time.Hour).acquire(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want DeadlineExceeded", err)
		}
	})
}
