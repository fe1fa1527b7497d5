package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/seal"
)

// Client is a [keyspace.Store] on a server or a cluster, safe for concurrent
// use. Create one with [New].
type Client struct {
	sealed   //nolint:unused // it makes a Store
	rdb      redis.UniversalClient
	server   *redis.Client        // rdb, unless it is a cluster
	cluster  *redis.ClusterClient // rdb, if it is one
	sentinel bool                 // whether server finds its master through Sentinel
	lines    *lines

	ctx        context.Context
	noReplicas bool      // whether reads of a key go to its master, whatever rdb's options
	route      processor // where commands go: rdb, or one node, connection or pipeline of it
}

type sealed = seal.Seal //nolint:unused // Client embeds it

type processor interface {
	Process(ctx context.Context, cmd redis.Cmder) error
}

var _ keyspace.Store = (*Client)(nil)

// New returns a Client on rdb, which is a *redis.Client, with or without
// Sentinel, or a *redis.ClusterClient. Any other, such as a Ring, which would
// split a command's keys, is [errors.ErrUnsupported]. New sends nothing.
func New(rdb redis.UniversalClient) (*Client, error) {
	c := &Client{rdb: rdb, route: rdb, ctx: context.Background()}
	switch rdb := rdb.(type) {
	case *redis.Client:
		c.server = rdb
	case *redis.ClusterClient:
		c.cluster = rdb
	case nil:
	default:
		return nil, fmt.Errorf("%w: a go-redis client of type %T", errors.ErrUnsupported, rdb)
	}
	if c.server == nil && c.cluster == nil {
		return nil, fmt.Errorf("%w: the go-redis client is nil", keyspace.ErrInvalidOptions)
	}
	c.sentinel = c.server != nil && usesSentinel(c.server)
	c.lines = newLines()
	return c, nil
}

// WithContext returns a Client that passes ctx to go-redis, and is otherwise c.
// Once ctx has ended it sends nothing. A deadline also cuts a call short if
// go-redis has ContextTimeoutEnabled. Blocking commands use their own argument.
func (c *Client) WithContext(ctx context.Context) *Client {
	bound := *c
	bound.ctx = cmp.Or(ctx, context.Background())
	return &bound
}

// Close releases blocked callers and closes the connections that they waited on.
// They and all later commands get [keyspace.ErrClosed], also on the Clients from
// [Client.WithContext]. The go-redis client stays open: close it afterwards.
func (c *Client) Close() error {
	c.lines.close()
	return nil
}

// via returns a Client whose commands go to route.
func (c *Client) via(route processor) *Client {
	routed := *c
	routed.route = route
	return &routed
}

// usable returns why c may send nothing, if it may not.
func (c *Client) usable() error {
	if c.lines.open.Err() != nil {
		return keyspace.ErrClosed
	}
	return c.ctx.Err()
}
