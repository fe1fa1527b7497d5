package remote_test

import (
	"strconv"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/internal/dev/testserver"
	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/remote"
)

const scanned = 2000

func fillSet(s keyspace.Store, key string) {
	var members []string
	for i := range scanned {
		members = append(members, "m"+strconv.Itoa(i))
	}
	must(s.SAdd(key, members...))
}

// wantWholeScan scans a set from fillSet, and calls meanwhile after each member.
func wantWholeScan(t *testing.T, s keyspace.Store, key string, meanwhile func(seen int)) {
	t.Helper()
	seen := map[string]bool{}
	for member, err := range s.SScanSeq(key, keyspace.ScanOptions{Count: 50}) {
		seen[must(member, err)] = true
		meanwhile(len(seen))
	}
	if len(seen) != scanned {
		t.Errorf("the scan found %d of %d members", len(seen), scanned)
	}
}

func TestAScanMissesNothingWhenItsKeyMoves(t *testing.T) {
	on := redisCluster.emptied(t)
	c := on.connect(t)
	fillSet(c, "set")
	m := on.beginMove(t, "set")
	wantWholeScan(t, c, "set", func(seen int) {
		if seen == scanned/2 {
			m.keys("set")
		}
	})
}

func TestScansAndCopyMissNothingWithReplicaReads(t *testing.T) {
	t.Parallel()
	g := testserver.StartGroup(t, testserver.Redis, 2)
	on := ofGroup(g)
	fillSet(on.connect(t), "set")
	for _, s := range g.Servers {
		client := s.Client(t)
		eventually(t, "each server has the set", func() bool { return client.SCard(t.Context(), "set").Val() == scanned })
	}
	for name, tweak := range map[string]func(*redis.UniversalOptions){
		"any node":      func(o *redis.UniversalOptions) { o.RouteRandomly = true },
		"replicas only": func(o *redis.UniversalOptions) { o.ReadOnly, o.PoolFIFO, o.MinIdleConns = true, true, 8 },
	} {
		t.Run(name, func(t *testing.T) {
			c, db := on.connect(t, tweak), local(t, keyspace.Options{})
			together(4, func(int) { wantWholeScan(t, c, "set", func(int) {}) })
			if _, err := remote.Copy(t.Context(), db, c, remote.CopyOptions{}); err != nil || must(db.SCard("set")) != scanned {
				t.Errorf("Copy() = %v, with %d of %d members", err, must(db.SCard("set")), scanned)
			}
			if n, err := c.BitOpCount(0, "none"); n != 0 || err != nil {
				t.Errorf("BitOpCount() = %d, %v", n, err)
			}
		})
	}
}
