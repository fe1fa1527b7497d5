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

// A Cluster is three servers that share the slots evenly, with no replicas.
type Cluster struct {
	Addrs []string // host:port of each node, in slot order

	nodes []*Server
}

// StartCluster is [Start] for a cluster.
func StartCluster(t testing.TB, kind Kind) *Cluster {
	t.Helper()
	c, err := LaunchCluster(kind)
	Check(t, err)
	t.Cleanup(c.Stop)
	return c
}

// LaunchCluster is [Launch] for a cluster. It takes over two seconds, for
// which a new node refuses to serve.
func LaunchCluster(kind Kind) (*Cluster, error) {
	c := new(Cluster)
	if err := c.form(kind); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// Stop stops every node.
func (c *Cluster) Stop() {
	for _, node := range c.nodes {
		node.Stop()
	}
}

func (c *Cluster) form(kind Kind) error {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	var clients []*redis.Client
	for i := range clusterNodes {
		node, err := Launch(kind, "--cluster-enabled", "yes", "--cluster-announce-ip", host)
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
