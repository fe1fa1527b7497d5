package remote_test

import (
	"context"
	"os"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

// A target is a server or cluster that the tests share, one test at a time.
type target struct {
	name     string
	cluster  bool
	master   string // its name, if addrs are Sentinels
	protocol int
	addrs    func() ([]string, error)
}

var (
	redisServer  = target{name: "Redis", protocol: 3, addrs: launch(testserver.Redis, false)}
	redisRESP2   = target{name: "RedisRESP2", protocol: 2, addrs: redisServer.addrs}
	valkeyServer = target{name: "Valkey", protocol: 3, addrs: launch(testserver.Valkey, false)}
	redis72      = target{name: "Redis72", protocol: 3, addrs: launch(testserver.Redis72, false)}
	redisCluster = target{name: "RedisCluster", cluster: true, protocol: 3, addrs: launch(testserver.Redis, true)}

	stops []func()
)

func launch(kind testserver.Kind, cluster bool) func() ([]string, error) {
	return sync.OnceValues(func() ([]string, error) {
		if cluster {
			c, err := testserver.LaunchCluster(kind)
			if err != nil {
				return nil, err
			}
			stops = append(stops, c.Stop)
			return c.Addrs, nil
		}
		s, err := testserver.Launch(kind)
		if err != nil {
			return nil, err
		}
		stops = append(stops, s.Stop)
		return []string{s.Addr}, nil
	})
}

func TestMain(m *testing.M) {
	logging.Disable()
	code := m.Run()
	for _, stop := range stops {
		stop()
	}
	os.Exit(code)
}

// eachTarget runs test on each kind of server, empty at the start.
func eachTarget(t *testing.T, test func(t *testing.T, on target)) {
	for _, on := range []target{redisServer, valkeyServer, redisCluster} {
		t.Run(on.name, func(t *testing.T) { test(t, on.emptied(t)) })
	}
}

func (on target) emptied(t testing.TB) target {
	t.Helper()
	check(t, on.connect(t).FlushDB())
	return on
}

// dial returns a go-redis client with its own connections.
func (on target) dial(t testing.TB, tweaks ...func(*redis.UniversalOptions)) redis.UniversalClient {
	t.Helper()
	addrs, err := on.addrs()
	testserver.Check(t, err)
	opts := &redis.UniversalOptions{Addrs: addrs, IsClusterMode: on.cluster, MasterName: on.master, Protocol: on.protocol}
	for _, tweak := range tweaks {
		tweak(opts)
	}
	rdb := redis.NewUniversalClient(opts)
	t.Cleanup(func() { rdb.Close() })
	return rdb
}

func (on target) connect(t testing.TB, tweaks ...func(*redis.UniversalOptions)) *remote.Client {
	t.Helper()
	c, err := remote.New(on.dial(t, tweaks...))
	check(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

// nodeOf returns a client for the server that holds key.
func (on target) nodeOf(t testing.TB, key string) *redis.Client {
	t.Helper()
	rdb := on.dial(t)
	if cluster, ok := rdb.(*redis.ClusterClient); ok {
		return must(cluster.MasterForKey(context.Background(), key))
	}
	return rdb.(*redis.Client)
}

func local(t testing.TB, opts keyspace.Options) *keyspace.DB {
	db := must(keyspace.New(opts))
	t.Cleanup(func() { db.Close() })
	return db
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errOf[T any](_ T, err error) error          { return err }
func errOf2[T, U any](_ T, _ U, err error) error { return err }

var eventually = testserver.Eventually

// together runs f(0) to f(n-1) at once, and waits for them.
func together(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}
