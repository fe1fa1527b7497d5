package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

// nodes returns a Client for each server that holds keys, in a steady order.
func (c *Client) nodes() ([]*Client, error) {
	if c.cluster == nil {
		return []*Client{c}, nil
	}
	if err := c.usable(); err != nil {
		return nil, err
	}
	masters, err := c.collect(c.cluster.ForEachMaster)
	if err == nil {
		masters, err = c.withoutDeposed(masters)
	}
	if err != nil {
		return nil, translate(err, false)
	}
	slices.SortFunc(masters, func(a, b *redis.Client) int { return cmp.Compare(a.Options().Addr, b.Options().Addr) })
	return convert(masters, func(master *redis.Client) *Client { return c.via(master) }), nil
}

// collect returns the nodes that forEach visits.
func (c *Client) collect(forEach func(context.Context, func(context.Context, *redis.Client) error) error) (nodes []*redis.Client, err error) {
	var mu sync.Mutex
	err = forEach(c.ctx, func(_ context.Context, node *redis.Client) error {
		mu.Lock()
		defer mu.Unlock()
		nodes = append(nodes, node)
		return nil
	})
	return nodes, err
}

// withoutDeposed drops the masters that are dead and have no slots. A cluster
// lists them until it is told to forget them.
func (c *Client) withoutDeposed(masters []*redis.Client) ([]*redis.Client, error) {
	const stride = 6007 // odd, so it meets every slot, and long, so it soon meets every master
	slotless, tags := slices.Clone(masters), slotTags()
	for i := 0; i < len(tags) && len(slotless) > 0; i++ {
		owner, err := c.nodeFor(strconv.Itoa(int(tags[i*stride%len(tags)])))
		if err != nil {
			return nil, err
		}
		slotless = slices.DeleteFunc(slotless, func(node *redis.Client) bool { return node == owner })
	}
	if len(slotless) == 0 {
		return masters, nil
	}
	alive, err := c.collect(c.cluster.ForEachShard) // one of those may be importing keys
	return slices.DeleteFunc(masters, func(node *redis.Client) bool {
		return slices.Contains(slotless, node) && !slices.Contains(alive, node)
	}), err
}

// nodeFor returns the server that holds key.
func (c *Client) nodeFor(key string) (*redis.Client, error) {
	if c.cluster == nil {
		return c.server, nil
	}
	// Callers share the loading of the slots, so a short deadline would fail them all.
	return c.cluster.MasterForKey(context.WithoutCancel(c.ctx), key)
}

// eachNode calls f on one node after another, until it fails.
func (c *Client) eachNode(f func(node *Client) error) error {
	nodes, err := c.nodes()
	for i := 0; err == nil && i < len(nodes); i++ {
		err = f(nodes[i])
	}
	return err
}

// Keys is [keyspace.Commands.Keys], one node after another on a cluster.
func (c *Client) Keys(pattern string) (keys []string, err error) {
	err = c.eachNode(func(node *Client) error {
		some, err := node.read("keys").arg(glob(pattern)).texts()
		keys = append(keys, some...)
		return err
	})
	return choose(err == nil, keys, nil), err
}

// DBSize is [keyspace.Commands.DBSize], one node after another on a cluster. It
// counts expired keys until the server reclaims them.
func (c *Client) DBSize() (n int, err error) {
	err = c.eachNode(func(node *Client) error {
		size, err := node.read("dbsize").int()
		n += size
		return err
	})
	return choose(err == nil, n, 0), err
}

// FlushDB is [keyspace.Commands.FlushDB], one node after another on a cluster.
func (c *Client) FlushDB() error {
	begun := false
	return c.eachNode(func(node *Client) error {
		err := node.write("flushdb").done()
		if err != nil && begun && !errors.Is(err, keyspace.ErrUnknownOutcome) {
			return fmt.Errorf("%w: only some nodes were flushed: %w", keyspace.ErrUnknownOutcome, err)
		}
		begun = true
		return err
	})
}

// RandomKey is [keyspace.Commands.RandomKey].
func (c *Client) RandomKey() (key string, ok bool, err error) {
	if c.cluster == nil {
		return c.read("randomkey").text()
	}
	total := 0 // each node's key wins in proportion to the node's size
	err = c.eachNode(func(node *Client) error {
		size, err := node.read("dbsize").int()
		if total += size; size == 0 || ok && rand.IntN(total) >= size {
			return err
		}
		candidate, found, err := node.read("randomkey").text()
		if found {
			key, ok = candidate, true
		}
		return err
	})
	if err != nil {
		return "", false, err
	}
	return key, ok, nil
}
