// Package teststore runs one test on every kind of keyspace.Store.
package teststore

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

// A Launcher starts its server or cluster the first time that it is called.
type Launcher = func() (*redis.UniversalOptions, error)

var stops []func()

// The servers, which all the tests of a package share.
var (
	Server Launcher = sync.OnceValues(func() (*redis.UniversalOptions, error) {
		s, err := testserver.Launch(testserver.Redis)
		if err != nil {
			return nil, err
		}
		stops = append(stops, s.Stop)
		return &redis.UniversalOptions{Addrs: []string{s.Addr}}, nil
	})
	Cluster Launcher = sync.OnceValues(func() (*redis.UniversalOptions, error) {
		c, err := testserver.LaunchCluster(testserver.Valkey)
		if err != nil {
			return nil, err
		}
		stops = append(stops, c.Stop)
		return &redis.UniversalOptions{Addrs: c.Addrs}, nil
	})
)

// Run runs a package's tests, and stops the servers that they started.
func Run(m *testing.M) (code int) {
	code = m.Run()
	for _, stop := range stops {
		stop()
	}
	return code
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Connect returns a client of an emptied server or cluster.
func Connect(t testing.TB, launch Launcher) (*remote.Client, redis.UniversalClient) {
	opts, err := launch()
	testserver.Check(t, err)
	rdb := redis.NewUniversalClient(opts)
	c, err := remote.New(rdb)
	check(t, err)
	t.Cleanup(func() { check(t, errors.Join(c.Close(), rdb.Close())) })
	check(t, c.FlushDB())
	return c, rdb
}

// Each runs test on a DB, a durable DB, a server and a cluster, each empty at the start.
func Each(t *testing.T, test func(t *testing.T, store keyspace.Store)) {
	t.Run("DB", func(t *testing.T) { InMemory(t, test) })
	t.Run("DurableDB", func(t *testing.T) {
		db, err := keyspace.Open(t.TempDir(), keyspace.Options{})
		check(t, err)
		defer func() { check(t, db.Close()) }()
		test(t, db)
	})
	for name, launch := range map[string]Launcher{"Server": Server, "Cluster": Cluster} {
		t.Run(name, func(t *testing.T) {
			c, _ := Connect(t, launch)
			test(t, c)
		})
	}
}

// InMemory runs test on a DB, with a clock that moves only while all are waiting.
func InMemory(t *testing.T, test func(t *testing.T, store keyspace.Store)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := keyspace.New(keyspace.Options{CheckSlots: true})
		check(t, err)
		defer func() { check(t, db.Close()) }()
		test(t, db)
	})
}
