package cache_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cinnabar/cinnabar/internal/dev/teststore"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/cache"
)

func TestMain(m *testing.M) { os.Exit(teststore.Run(m)) }

type (
	options = cache.Options[string]
	loader  = func(context.Context) (string, error)
)

var errSource = errors.New("the source is down")

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// open returns a cache that shares nothing with another but the store, as in another process.
func open(t *testing.T, store keyspace.Store, opts options) *cache.Cache[string] {
	if opts.Prefix = "c:"; opts.OnError == nil {
		opts.OnError = func(err error) { t.Error("OnError:", err) }
	}
	return must(cache.New(store, opts))
}

func giving(v string) loader { return func(context.Context) (string, error) { return v, nil } }

func cached(c *cache.Cache[string], id string) string {
	v, ok, err := c.Get(id)
	if !must(ok, err) {
		return "none"
	}
	return v
}

// begin starts a load of "id", which gives "loaded" once finish is called.
func begin(ctx context.Context, c *cache.Cache[string]) (finish func() (string, error)) {
	begun, release := make(chan struct{}), make(chan struct{})
	var v string
	var err error
	var wg sync.WaitGroup
	wg.Go(func() {
		v, err = c.GetOrLoad(ctx, "id", func(ctx context.Context) (string, error) {
			close(begun)
			<-release
			return "loaded", ctx.Err()
		})
	})
	<-begun
	return func() (string, error) {
		close(release)
		wg.Wait()
		return v, err
	}
}

func TestSetGetAndDelete(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		c := open(t, store, options{TTL: time.Hour, Jitter: 0.5})
		ttls := map[time.Duration]bool{}
		for i := range 30 {
			id := fmt.Sprint(i)
			same(t, "Set", c.Set(id, "v"), nil)
			ttl, _, _ := store.TTL("c:" + id)
			if ttls[ttl.Round(time.Minute)] = true; ttl > time.Hour || ttl < 29*time.Minute {
				t.Errorf("the TTL is %v", ttl)
			}
		}
		same(t, "the TTLs differ", len(ttls) > 5, true)
		same(t, "a hit", must(c.GetOrLoad(t.Context(), "0", giving("loaded"))), "v")
		same(t, "Delete", c.Delete("0"), nil)
		same(t, "values", []string{cached(c, "0"), cached(c, "1")}, []string{"none", "v"})
	})
}

func TestAllProcessesShareOneLoad(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		var loads atomic.Int32
		var wg sync.WaitGroup
		for range 4 {
			c := must(cache.New(store, cache.Options[[]int]{}))
			for range 10 {
				wg.Go(func() {
					v := must(c.GetOrLoad(t.Context(), "id", func(context.Context) ([]int, error) {
						loads.Add(1)
						time.Sleep(20 * time.Millisecond)
						return []int{7}, nil
					}))
					v[0]++
					same(t, "a value of its own", v, []int{8})
				})
			}
		}
		wg.Wait()
		same(t, "loads", loads.Load(), 1)
	})
}

func TestAWriteDuringALoadWins(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		c, other := open(t, store, options{}), open(t, store, options{})
		finish := begin(t.Context(), c)
		same(t, "during the load", cached(c, "id"), "none")
		same(t, "Set", other.Set("id", "set"), nil)
		same(t, "the loader's caller", must(finish()), "loaded")
		same(t, "after a Set", cached(c, "id"), "set")

		same(t, "Delete", other.Delete("id"), nil)
		finish = begin(t.Context(), c)
		same(t, "Delete", other.Delete("id"), nil)
		must(finish())
		same(t, "after a Delete", cached(c, "id"), "none")

		finish = begin(t.Context(), c)
		same(t, "Delete", other.Delete("id"), nil)
		same(t, "a caller after the Delete", must(c.GetOrLoad(t.Context(), "id", giving("fresh"))), "fresh")
		must(finish())
		same(t, "after both loads", cached(c, "id"), "fresh")
	})
}

func TestOthersGetTheValueWhenTheFirstCallerGivesUp(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		c := open(t, store, options{Lease: time.Minute, OnError: func(error) {}}) // its last reply may come after the store closes
		ctx, cancel := context.WithCancel(t.Context())
		release := make(chan struct{})
		_, err := c.GetOrLoad(ctx, "id", func(ctx context.Context) (string, error) {
			cancel()
			<-release
			return "loaded", ctx.Err()
		})
		same(t, "the first caller", err, context.Canceled)
		time.AfterFunc(10*time.Millisecond, func() { close(release) })
		same(t, "another", must(open(t, store, options{}).GetOrLoad(t.Context(), "id", giving("again"))), "loaded")
	})
}

func TestAFailedLoadIsNotKeptAndBlocksNobody(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		c := open(t, store, options{Lease: time.Hour})
		for want, load := range map[string]loader{
			"source is down": func(context.Context) (string, error) { return "", errSource },
			"not found":      func(context.Context) (string, error) { return "", cache.ErrNotFound },
			"panicked: oops": func(context.Context) (string, error) { panic("oops") },
			"exited":         func(context.Context) (string, error) { runtime.Goexit(); return "", nil },
		} {
			if _, err := c.GetOrLoad(t.Context(), want, load); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
			same(t, "keys after it "+want, must(store.Exists("c:"+want)), 0)
		}
	})
}

func TestALoaderThatNeverEndsBlocksOthersOnlyForItsLease(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		opts := options{Lease: 100 * time.Millisecond}
		c := open(t, store, opts)
		for _, waiter := range []*cache.Cache[string]{c, open(t, store, opts)} {
			finish := begin(t.Context(), c)
			same(t, "the waiter", must(waiter.GetOrLoad(t.Context(), "id", giving("second"))), "second")
			same(t, "the slow caller", must(finish()), "loaded")
			same(t, "the slow value is not kept", cached(c, "id") != "loaded", true)
			same(t, "Delete", c.Delete("id"), nil)
		}
	})
}

func TestAnAbandonedLoadIsCancelledWhenItsLeaseEnds(t *testing.T) {
	teststore.InMemory(t, func(t *testing.T, store keyspace.Store) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start, took := time.Now(), make(chan time.Duration)
		_, err := open(t, store, options{}).GetOrLoad(ctx, "id", func(ctx context.Context) (string, error) {
			<-ctx.Done()
			took <- time.Since(start)
			return "", ctx.Err()
		})
		same(t, "the caller", err, context.DeadlineExceeded)
		same(t, "the loader ran for", <-took, 10*time.Second)
		synctest.Wait()
	})
}

func TestNotFoundIsRememberedForItsOwnTTL(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		c := open(t, store, options{TTL: time.Hour, NotFoundTTL: time.Minute})
		for _, load := range []loader{
			func(context.Context) (string, error) { return "", fmt.Errorf("user 7: %w", cache.ErrNotFound) },
			giving("not asked"),
		} {
			_, err := c.GetOrLoad(t.Context(), "id", load)
			same(t, "ErrNotFound", errors.Is(err, cache.ErrNotFound), true)
		}
		ttl, _, _ := store.TTL("c:id")
		same(t, "its TTL", ttl > 0 && ttl <= time.Minute, true)
		same(t, "Get", cached(c, "id"), "none")
	})
}

type verbatim struct{}

func (verbatim) Encode(v string) ([]byte, error)    { return []byte(v), nil }
func (verbatim) Decode(data []byte) (string, error) { return string(data), nil }

func TestNoValueIsTakenForALease(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		c := open(t, store, options{Codec: verbatim{}})
		finish := begin(t.Context(), c)
		lease, _, _ := store.Get("c:id")
		must(finish())
		for _, v := range []string{"", lease, "\x00cache:not found", "\x00cache:value:"} {
			same(t, "Set", c.Set("id", v), nil)
			same(t, "the value", must(c.GetOrLoad(t.Context(), "id", giving("loaded"))), v)
		}
	})
}

func TestWhatDoesNotDecodeIsLoadedAgain(t *testing.T) {
	teststore.Each(t, func(t *testing.T, store keyspace.Store) {
		var failures atomic.Int32
		c := open(t, store, options{OnError: func(error) { failures.Add(1) }})
		same(t, "Set", store.Set("c:id", `{"an older":"shape"}`, 0), nil)
		same(t, "GetOrLoad", must(c.GetOrLoad(t.Context(), "id", giving("loaded"))), "loaded")
		same(t, "Get", cached(c, "id"), "loaded")
		same(t, "failures", failures.Load(), 1)
	})
}

func TestAStoreThatIsDownOrFullStillGivesTheValue(t *testing.T) {
	large := strings.Repeat("v", 1000)
	for name, test := range map[string]struct {
		maxMemory int64
		want      error
	}{"down": {0, keyspace.ErrClosed}, "too full for a lease": {1, keyspace.ErrOutOfMemory}, "too full for the value": {500, keyspace.ErrOutOfMemory}} {
		synctest.Test(t, func(t *testing.T) {
			db := must(keyspace.New(keyspace.Options{MaxMemory: test.maxMemory}))
			if test.maxMemory == 0 {
				same(t, "Close", db.Close(), nil)
			}
			var loads, failures atomic.Int32
			c := open(t, db, options{OnError: func(err error) {
				if failures.Add(1); !errors.Is(err, test.want) {
					t.Errorf("%s: %v", name, err)
				}
			}})
			var wg sync.WaitGroup
			for range 10 {
				wg.Go(func() {
					same(t, name, must(c.GetOrLoad(t.Context(), "id", func(context.Context) (string, error) {
						loads.Add(1)
						time.Sleep(time.Second)
						return large, nil
					})), large)
				})
			}
			wg.Wait()
			same(t, name+": loads, failures and keys", fmt.Sprint(loads.Load(), failures.Load() > 0, db.Stats().Keys), "1 true 0")
		})
	}
}

func TestASetThatDoesNotFitLeavesNoOldValue(t *testing.T) {
	c := open(t, must(keyspace.New(keyspace.Options{MaxMemory: 500})), options{})
	same(t, "Set", c.Set("id", "old"), nil)
	same(t, "ErrOutOfMemory", errors.Is(c.Set("id", strings.Repeat("v", 1000)), keyspace.ErrOutOfMemory), true)
	same(t, "Get", cached(c, "id"), "none")
}

func TestBadOptionsAreRefused(t *testing.T) {
	db := must(keyspace.New(keyspace.Options{}))
	for _, opts := range []options{{TTL: -1}, {NotFoundTTL: -1}, {Lease: -1}, {Jitter: 1.5}, {Jitter: math.NaN()}} {
		if _, err := cache.New(db, opts); !errors.Is(err, keyspace.ErrInvalidOptions) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
}
