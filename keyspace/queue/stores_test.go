package queue_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/cinnabar/cinnabar/internal/dev/teststore"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/queue"
)

var long = flag.Bool("long", false, "run the kill test at full size")

func TestMain(m *testing.M) {
	if task := os.Getenv(victimEnv); task != "" {
		victim(task)
		return
	}
	os.Exit(teststore.Run(m))
}

func closing(t testing.TB, db *keyspace.DB) *keyspace.DB {
	t.Cleanup(func() { check(db.Close()) })
	return db
}

type (
	options = queue.Options[string]
	job     = queue.Job[string]
	counts  = queue.Counts
)

func open(store keyspace.Store, opts options) *queue.Queue[string] {
	return must(queue.New(store, "jobs", opts))
}

func claim[T any](t testing.TB, q *queue.Queue[T]) *queue.Job[T] {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	j, err := q.Claim(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return j
}

func nothingIsDue[T any](t testing.TB, q *queue.Queue[T]) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if j, err := q.Claim(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Claim() = %+v, %v; want it to wait", j, err)
	}
}

func noKeysAreLeft(t testing.TB, store keyspace.Store) {
	t.Helper()
	if keys := must(store.Keys("queue:*")); len(keys) > 0 {
		t.Errorf("the keys %q are left", keys)
	}
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func is(t testing.TB, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func check(err error) { must(0, err) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errOf[T any](_ T, err error) error { return err }
