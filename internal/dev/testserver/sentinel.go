package testserver

import (
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

// MasterName is what a [Group]'s Sentinel calls its master.
const MasterName = "main"

// A Group is a master and its replicas, watched by one Sentinel.
type Group struct {
	Sentinel *Server
	Servers  []*Server // the first is the master to begin with

	sentinel *redis.SentinelClient
}

// StartGroup is [Start] for a Group. Its Sentinel is slow to fail over by itself, so
// that a busy machine does not set it off.
func StartGroup(t testing.TB, kind Kind, replicas int, args ...string) *Group {
	t.Helper()
	ctx, master := t.Context(), Start(t, kind, args...)
	g := &Group{Servers: []*Server{master}}
	for range replicas {
		g.Servers = append(g.Servers, Start(t, kind, slices.Concat(args, []string{"--replicaof", host, master.port})...))
	}
	for _, replica := range g.Servers[1:] {
		AwaitLink(t, replica)
	}
	g.Sentinel = Start(t, kind, "--sentinel")
	g.sentinel = redis.NewSentinelClient(&redis.Options{Addr: g.Sentinel.Addr})
	t.Cleanup(func() { g.sentinel.Close() })
	Check(t, g.sentinel.Monitor(ctx, MasterName, host, master.port, "1").Err())
	Eventually(t, "the Sentinel has reached the replicas", func() bool {
		known := g.sentinel.Replicas(ctx, MasterName).Val()
		return len(known) == replicas && !slices.ContainsFunc(known, func(r map[string]string) bool { return r["master-link-status"] != "ok" })
	})
	return g
}

// Master returns the server that the Sentinel now calls the master.
func (g *Group) Master(t testing.TB) *Server {
	t.Helper()
	addr, err := g.sentinel.GetMasterAddrByName(t.Context(), MasterName).Result()
	Check(t, err)
	return g.Servers[slices.IndexFunc(g.Servers, func(s *Server) bool { return s.port == addr[1] })]
}

// Switch has the Sentinel promote a replica, and waits until it has announced that.
// The old master goes on taking writes for some seconds more.
func (g *Group) Switch(t testing.TB) {
	t.Helper()
	ctx, old := t.Context(), g.Master(t)
	Eventually(t, "the Sentinel has promoted a replica", func() bool {
		state := g.sentinel.Master(ctx, MasterName).Val()
		if state["port"] != old.port {
			return true
		}
		_ = g.sentinel.Failover(ctx, MasterName).Err() // refused while under way, or too early
		return false
	})
}

// Crash kills the master, and waits until the Sentinel has named another.
func (g *Group) Crash(t testing.TB) {
	t.Helper()
	old := g.Master(t)
	old.Stop()
	Check(t, g.sentinel.Set(t.Context(), MasterName, "down-after-milliseconds", "1000").Err())
	Eventually(t, "the Sentinel has promoted a replica", func() bool { return g.Master(t) != old })
}

// AwaitLink waits until replica has its master's data.
func AwaitLink(t testing.TB, replica *Server) {
	t.Helper()
	client := replica.Client(t)
	Eventually(t, "the replica has its master's data", func() bool {
		return strings.Contains(client.Info(t.Context(), "replication").Val(), "master_link_status:up")
	})
}
