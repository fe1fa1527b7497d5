package remote_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

// A move is the migration of one slot, step by step.
type move struct {
	t        testing.TB
	slot     int
	from, to *redis.Client
	masters  []*redis.Client
	finish   func() // moves the remaining keys, and hands the slot over
}

// beginMove starts to migrate key's slot to another master.
func (on target) beginMove(t testing.TB, key string) *move {
	t.Helper()
	ctx, cluster := context.Background(), on.dial(t).(*redis.ClusterClient)
	m := &move{t: t, slot: int(must(cluster.ClusterKeySlot(ctx, key).Result()))}
	var mu sync.Mutex
	check(t, cluster.ForEachMaster(ctx, func(_ context.Context, node *redis.Client) error {
		err := node.Exists(ctx, key).Err()
		mu.Lock()
		defer mu.Unlock()
		if _, moved := redis.IsMovedError(err); moved {
			m.to, m.masters = node, append(m.masters, node)
		} else if err == nil {
			m.from = node
		}
		return nil
	}))
	m.setSlot(m.to, "importing", m.from)
	m.setSlot(m.from, "migrating", m.to)
	m.finish = sync.OnceFunc(func() {
		m.keys(must(m.from.ClusterGetKeysInSlot(ctx, m.slot, 1<<20).Result())...)
		// The new owner's claim must outrank the old one's, which it has to have heard of.
		eventually(t, "the nodes agree on the epoch", func() bool { return epoch(m.to) >= epoch(m.from) })
		for _, node := range append([]*redis.Client{m.to, m.from}, m.masters...) {
			m.setSlot(node, "node", m.to)
		}
	})
	t.Cleanup(m.finish)
	return m
}

func epoch(node *redis.Client) int {
	return infoField(node.ClusterInfo(context.Background()), "cluster_current_epoch")
}

func (m *move) setSlot(at *redis.Client, state string, other *redis.Client) {
	ctx := context.Background()
	check(m.t, at.Do(ctx, "cluster", "setslot", m.slot, state, must(other.ClusterMyID(ctx).Result())).Err())
}

func (m *move) keys(keys ...string) {
	host, port, _ := net.SplitHostPort(m.to.Options().Addr)
	for _, key := range keys {
		check(m.t, m.from.Migrate(context.Background(), host, port, key, 0, 20*time.Second).Err())
	}
}

func incrAll(s keyspace.Store, keys ...string) error {
	return s.Update(keys, func(tx *keyspace.Tx) error {
		for _, key := range keys {
			must(tx.Incr(key))
		}
		return nil
	})
}

func wantValue(t *testing.T, s keyspace.Store, key, want string) {
	t.Helper()
	if got, _, err := s.Get(key); got != want || err != nil {
		t.Errorf("%s is %q, %v; want %q", key, got, err, want)
	}
}

func TestUpdateCarriesOnThroughAMigration(t *testing.T) {
	on := redisCluster.emptied(t)
	const gone, staying, fresh = "{m}gone", "{m}staying", "{m}fresh"
	c := on.connect(t)
	check(t, incrAll(c, gone, staying))
	m := on.beginMove(t, gone)
	m.keys(gone)
	for _, key := range []string{gone, staying, fresh} {
		check(t, incrAll(c, key))
	}
	wantValue(t, c, gone, "2")
	wantValue(t, c, staying, "2")
	wantValue(t, c, fresh, "1")

	// Keys on both nodes must wait until they are together again.
	both := make(chan error, 1)
	go func() { both <- incrAll(c, gone, staying) }()
	eventually(t, "a node has said TRYAGAIN", func() bool {
		return strings.Contains(m.from.Info(t.Context(), "errorstats").Val(), "TRYAGAIN")
	})
	m.finish()
	check(t, <-both)
	wantValue(t, c, gone, "3")
	wantValue(t, c, staying, "3")
}

func TestUpdateRunsAgainIfItsKeyLeavesBeforeTheCommit(t *testing.T) {
	on := redisCluster.emptied(t)
	c := on.connect(t)
	check(t, c.Set("{m}n", "1", 0))
	m := on.beginMove(t, "{m}n")
	leave := sync.OnceFunc(func() { m.keys("{m}n") })
	check(t, c.Update([]string{"{m}n"}, func(tx *keyspace.Tx) error {
		_, err := tx.Incr("{m}n")
		leave()
		return err
	}))
	wantValue(t, c, "{m}n", "2")
}

func TestPopsCarryOnThroughAMigration(t *testing.T) {
	on := redisCluster.emptied(t)
	c := on.connect(t)
	early := popLater(t.Context(), c, "{m}q")
	awaitBlocked(t, on.nodeOf(t, "{m}q"), 1)
	m := on.beginMove(t, "{m}q")
	late := popLater(t.Context(), c, "{m}q")
	awaitBlocked(t, m.to, 2)
	must(c.RPush("{m}q", "job", "job"))
	if a, b := <-early, <-late; a != (popped{val: "job"}) || a != b {
		t.Errorf("the waiters got %v and %v", a, b)
	}
}

func TestWaitingForAMigrationEndsWithTheContext(t *testing.T) {
	on := redisCluster.emptied(t)
	c := on.connect(t)
	check(t, c.Set("{m}here", "", 0))
	on.beginMove(t, "{m}here")
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	if err := c.WithContext(ctx).Rename("{m}here", "{m}new"); !errors.Is(err, context.DeadlineExceeded) || unknown(err) {
		t.Errorf("Rename() = %v", err)
	}
}
