package queue_test

import (
	"context"
	"errors"
	"flag"
	"os"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/queue"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

var long = flag.Bool("long", false, "run the kill test at full size")

var (
	stops  []func()
	server = sync.OnceValues(func() (*redis.UniversalOptions, error) {
		s, err := testserver.Launch(testserver.Redis)
		if err != nil {
			return nil, err
		}
		stops = append(stops, s.Stop)
		return &redis.UniversalOptions{Addrs: []string{s.Addr}}, nil
	})
	cluster = sync.OnceValues(func() (*redis.UniversalOptions, error) {
		c, err := testserver.LaunchCluster(testserver.Valkey)
		if err != nil {
			return nil, err
		}
		stops = append(stops, c.Stop)
		return &redis.UniversalOptions{Addrs: c.Addrs}, nil
	})
)

func TestMain(m *testing.M) {
	if task := os.Getenv(victimEnv); task != "" {
		victim(task)
		return
	}
	code := m.Run()
	for _, stop := range stops {
		stop()
	}
	os.Exit(code)
}

// connect returns a client of an emptied server or cluster.
func connect(t testing.TB, launch func() (*redis.UniversalOptions, error)) (*remote.Client, redis.UniversalClient) {
	opts, err := launch()
	testserver.Check(t, err)
	rdb := redis.NewUniversalClient(opts)
	c := must(remote.New(rdb))
	t.Cleanup(func() { check(errors.Join(c.Close(), rdb.Close())) })
	check(c.FlushDB())
	return c, rdb
}

func closing(t testing.TB, db *keyspace.DB) *keyspace.DB {
	t.Cleanup(func() { check(db.Close()) })
	return db
}

// eachStore runs test on each kind of store, empty at the start.
func eachStore(t *testing.T, test func(t *testing.T, store keyspace.Store)) {
	t.Run("DB", func(t *testing.T) { inMemory(t, test) })
	t.Run("DurableDB", func(t *testing.T) { test(t, closing(t, must(keyspace.Open(t.TempDir(), keyspace.Options{})))) })
	for name, launch := range map[string]func() (*redis.UniversalOptions, error){"Server": server, "Cluster": cluster} {
		t.Run(name, func(t *testing.T) {
			c, _ := connect(t, launch)
			test(t, c)
		})
	}
}

// inMemory runs test on a DB, with a clock that moves only while all are waiting.
func inMemory(t *testing.T, test func(t *testing.T, store keyspace.Store)) {
	synctest.Test(t, func(t *testing.T) { test(t, closing(t, must(keyspace.New(keyspace.Options{CheckSlots: true})))) })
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
