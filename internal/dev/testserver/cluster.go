package testserver

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	clusterNodes = 3
	clusterSlots = 16384
)

// A Cluster is three servers that share the slots evenly.
type Cluster struct {
	Addrs []string // host:port of each node, in slot order

	kind  Kind
	args  []string
	nodes []*Server
}

// StartCluster is [Start] for a cluster.
func StartCluster(t testing.TB, kind Kind, args ...string) *Cluster {
	t.Helper()
	c, err := LaunchCluster(kind, args...)
	Check(t, err)
	t.Cleanup(c.Stop)
	return c
}

// LaunchCluster is [Launch] for a cluster. It takes over two seconds, for
// which a new node refuses to serve.
func LaunchCluster(kind Kind, args ...string) (*Cluster, error) {
	c := &Cluster{kind: kind, args: append([]string{"--cluster-enabled", "yes", "--cluster-announce-ip", host}, args...)}
	if err := c.form(); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// Node returns the server at addr, or nil.
func (c *Cluster) Node(addr string) *Server {
	for _, node := range c.nodes {
		if node.Addr == addr {
			return node
		}
	}
	return nil
}

// AddMaster starts a master with no slots, and waits until the other nodes know it.
func (c *Cluster) AddMaster(t testing.TB) *Server {
	t.Helper()
	added := Start(t, c.kind, c.args...)
	client := added.Client(t)
	id := client.ClusterMyID(t.Context()).Val()
	c.eachLive(t, func(node *redis.Client) {
		Check(t, node.Do(t.Context(), "cluster", "meet", host, added.port, added.busPort).Err())
		Eventually(t, "each node knows the new one", func() bool { return strings.Contains(node.ClusterNodes(t.Context()).Val(), id) })
	})
	Eventually(t, "the new node knows every slot", func() bool {
		return strings.Contains(client.ClusterInfo(t.Context()).Val(), fmt.Sprint("cluster_slots_assigned:", clusterSlots))
	})
	c.nodes = append(c.nodes, added)
	return added
}

func (c *Cluster) eachLive(t testing.TB, f func(node *redis.Client)) {
	for _, node := range c.nodes {
		if !node.stopped() {
			f(node.Client(t))
		}
	}
}

// AddReplica starts a replica of master, and waits until it could take over.
func (c *Cluster) AddReplica(t testing.TB, master *Server) *Server {
	t.Helper()
	ctx, replica := t.Context(), c.AddMaster(t)
	client, id := replica.Client(t), master.Client(t).ClusterMyID(t.Context()).Val()
	Eventually(t, "the replica knows its master", func() bool { return client.ClusterReplicate(ctx, id).Err() == nil })
	AwaitLink(t, replica)
	c.eachLive(t, func(node *redis.Client) {
		Eventually(t, "each node knows the replica", func() bool {
			known, _ := node.Do(ctx, "cluster", "replicas", id).StringSlice()
			return strings.Contains(strings.Join(known, ""), replica.Addr+"@")
		})
	})
	return replica
}

// SetNodeTimeout sets how long a node may be silent before the rest fail it over.
func (c *Cluster) SetNodeTimeout(t testing.TB, timeout time.Duration) {
	t.Helper()
	c.eachLive(t, func(node *redis.Client) {
		Check(t, node.ConfigSet(t.Context(), "cluster-node-timeout", fmt.Sprint(timeout.Milliseconds())).Err())
	})
}

// Stop stops every node.
func (c *Cluster) Stop() {
	for _, node := range c.nodes {
		node.Stop()
	}
}

func (c *Cluster) form() error {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	var clients []*redis.Client
	for i := range clusterNodes {
		node, err := Launch(c.kind, c.args...)
		if err != nil {
			return err
		}
		client := redis.NewClient(&redis.Options{Addr: node.Addr})
		defer client.Close()
		setup := [][]any{
			{"cluster", "set-config-epoch", i + 1},
			{"cluster", "addslotsrange", i * clusterSlots / clusterNodes, (i+1)*clusterSlots/clusterNodes - 1},
		}
		for _, other := range c.nodes {
			setup = append(setup, []any{"cluster", "meet", host, other.port, other.busPort})
		}
		c.nodes, c.Addrs, clients = append(c.nodes, node), append(c.Addrs, node.Addr), append(clients, client)
		for _, args := range setup {
			if err := client.Do(ctx, args...).Err(); err != nil {
				return fmt.Errorf("testserver: %v: %w", args, err)
			}
		}
	}
	for _, client := range clients {
		for {
			info, err := client.ClusterInfo(ctx).Result()
			if err != nil {
				return fmt.Errorf("testserver: waiting for the cluster: %w", err)
			}
			if strings.Contains(info, "cluster_state:ok") {
				break
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
	return nil
}
