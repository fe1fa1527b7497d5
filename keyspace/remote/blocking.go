package remote

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

// BLPop is [keyspace.DB.BLPop]. It waits on a connection outside go-redis's pool,
// and ends the wait with CLIENT UNBLOCK: an element that arrives first wins over
// ctx.Err(). If the server refuses that command or cannot be reached, it hangs
// up, and the error is also [keyspace.ErrUnknownOutcome].
func (c *Client) BLPop(ctx context.Context, keys ...string) (key, val string, err error) {
	return only(c.BLMPop(ctx, list.Front, 1, keys...))
}

// BRPop is [keyspace.DB.BRPop].
func (c *Client) BRPop(ctx context.Context, keys ...string) (key, val string, err error) {
	return only(c.BLMPop(ctx, list.Back, 1, keys...))
}

// BLMPop is [keyspace.DB.BLMPop].
func (c *Client) BLMPop(ctx context.Context, end list.End, count int, keys ...string) (key string, values []string, err error) {
	cmd, err := await(ctx, c.write("blmpop").arg(forever).listPop(end, count, keys), redis.NewKeyValuesCmd)
	key, values = cmd.Val()
	return key, values, err
}

// BLMove is [keyspace.DB.BLMove].
func (c *Client) BLMove(ctx context.Context, src, dst string, from, to list.End) (string, error) {
	cmd, err := await(ctx, c.write("blmove").listMove(src, dst, from, to).arg(forever), redis.NewStringCmd)
	return cmd.Val(), err
}

// BZPopMin is [keyspace.DB.BZPopMin].
func (c *Client) BZPopMin(ctx context.Context, keys ...string) (key string, member keyspace.Z, err error) {
	return only(c.BZMPop(ctx, keyspace.Lowest, 1, keys...))
}

// BZPopMax is [keyspace.DB.BZPopMax].
func (c *Client) BZPopMax(ctx context.Context, keys ...string) (key string, member keyspace.Z, err error) {
	return only(c.BZMPop(ctx, keyspace.Highest, 1, keys...))
}

// BZMPop is [keyspace.DB.BZMPop].
func (c *Client) BZMPop(ctx context.Context, end keyspace.ZEnd, count int, keys ...string) (key string, members []keyspace.Z, err error) {
	cmd, err := await(ctx, c.write("bzmpop").arg(forever).zsetPop(end, count, keys), redis.NewZSliceWithKeyCmd)
	key, popped := cmd.Val()
	return key, convert(popped, toZ), err
}

// only unwraps the result of a blocking pop with a count of 1.
func only[E any](key string, elements []E, err error) (string, E, error) {
	element, _, err := first(elements, err)
	return key, element, err
}

const (
	forever       = 0                     // as a blocking command's timeout
	redirectPause = 20 * time.Millisecond // for go-redis to learn where a slot has gone
)

var errNilContext = fmt.Errorf("%w: the context is nil", keyspace.ErrInvalidOptions)

// await sends a blocking request until it has a reply that is not nil.
func await[C redis.Cmder](ctx context.Context, r *request, newCmd func(context.Context, ...any) C) (cmd C, err error) {
	if ctx == nil {
		return newCmd(r.client.ctx), cmp.Or(r.err, errNilContext)
	}
	c := r.client.WithContext(ctx)
	for {
		r.client = c
		l, err := r.line()
		if err != nil {
			return newCmd(ctx), err
		}
		r.client = c.via(l)
		cmd, ok, err := send(r, newCmd)
		c.lines.put(l)
		switch {
		case c.cluster != nil && redirected(err):
			c.cluster.ReloadState(ctx)
			sleep(ctx, redirectPause)
		case ok || err != nil:
			return cmd, err
		}
	}
}

// line returns a connection for r to wait on.
func (r *request) line() (*line, error) {
	if err := r.ready(); err != nil {
		return nil, err
	}
	node, err := r.client.nodeFor(r.keys[0])
	if err != nil {
		return nil, r.named(translate(err, false))
	}
	return r.client.lines.take(node), nil
}

// redirected reports whether a node refused a command because its slot is moving
// or has moved.
func redirected(err error) bool {
	return err != nil && (redis.HasErrorPrefix(err, "MOVED") || redis.HasErrorPrefix(err, "ASK") || redis.HasErrorPrefix(err, "TRYAGAIN"))
}
