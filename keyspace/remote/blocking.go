package remote

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/list"
)

// BLPop is [keyspace.DB.BLPop]. It waits on a connection outside go-redis's pool,
// and ends the wait with CLIENT UNBLOCK: an element that arrives first wins over
// ctx.Err(). If the server refuses that command or cannot be reached, it hangs
// up, and the error is also [keyspace.ErrUnknownOutcome]. When the keys move to
// another server, it waits there.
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
	for {
		cmd, err := await(ctx, c.write("blmove").listMove(src, dst, from, to).arg(forever), redis.NewStringCmd)
		if !errors.Is(err, keyspace.ErrOutOfMemory) {
			return cmd.Val(), err
		}
		// A full server will not wait for a move, so look until it has room.
		if val, ok, err := c.WithContext(ctx).moveWhenFull(src, dst, from, to).patiently().text(); ok || err != nil {
			return val, err
		}
		sleep(ctx, pollInterval)
	}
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
