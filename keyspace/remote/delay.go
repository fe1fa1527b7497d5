package remote

import (
	"context"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// takeDue pops up to ARGV[1] due members, or claims them for ARGV[2]
// microseconds. It replies with them, and with how many milliseconds, up to
// ARGV[3], it is until the next is due.
var takeDue = freeingScript(clock + `
local millis, lease, wait = math.floor(now / 1000), tonumber(ARGV[2]), tonumber(ARGV[3])
local due = redis.call('zrange', KEYS[1], '-inf', digits(millis), 'byscore', 'limit', 0, ARGV[1], 'withscores')
if #due == 0 then
	local soon = redis.call('zrange', KEYS[1], '-inf', digits(millis + wait), 'byscore', 'limit', 0, 1, 'withscores')
	return {due, soon[2] and math.ceil(soon[2] - millis) or wait}
end
if lease == 0 then
	redis.call('zremrangebyrank', KEYS[1], 0, #due / 2 - 1)
else
	local again = digits(math.ceil((now + lease) / 1000))
	for i = 1, #due, 2 do redis.call('zadd', KEYS[1], again, due[i]) end
end
return {due, 0}`)

// pollInterval is the longest that a waiter on a delay queue goes without
// looking, since a server cannot signal a member that is added meanwhile.
const pollInterval = 50 * time.Millisecond

func (c *Client) takeDue(key string, lease time.Duration, count int) *request {
	return c.eval(takeDue, key).arg(count, roundUp(lease, time.Microsecond), pollInterval.Milliseconds())
}

func (r *request) dueMembers() (members []keyspace.Z, wait time.Duration, err error) {
	reply, err := r.array()
	return toMembers(at[[]any](reply, 0)), time.Duration(at[int64](reply, 1)) * time.Millisecond, err
}

// ZPopDue is [keyspace.Commands.ZPopDue], on the server's clock.
func (c *Client) ZPopDue(key string, count int) ([]keyspace.Z, error) {
	members, _, err := c.takeDue(key, 0, count).check1(dry.ZPopDue(key, count)).dueMembers()
	return members, err
}

// ZClaimDue is [keyspace.Commands.ZClaimDue], on the server's clock.
func (c *Client) ZClaimDue(key string, lease time.Duration, count int) ([]keyspace.Z, error) {
	members, _, err := c.takeDue(key, lease, count).check1(dry.ZClaimDue(key, lease, count)).dueMembers()
	return members, err
}

// BZPopDue is [keyspace.DB.BZPopDue], by polling: a member that is added less
// than 50 ms before its time may be that much late, and waiters have no order.
func (c *Client) BZPopDue(ctx context.Context, key string) (keyspace.Z, error) {
	if _, err := dry.BZPopDue(ctx, key); refusal(err) != nil {
		return keyspace.Z{}, err
	}
	member, _, err := first(c.awaitDue(ctx, key, 0, 1))
	return member, err
}

// BZClaimDue is [keyspace.DB.BZClaimDue], polling as [Client.BZPopDue] does.
func (c *Client) BZClaimDue(ctx context.Context, key string, lease time.Duration, count int) ([]keyspace.Z, error) {
	if _, err := dry.BZClaimDue(ctx, key, lease, count); refusal(err) != nil {
		return nil, err
	}
	return c.awaitDue(ctx, key, lease, count)
}

func (c *Client) awaitDue(ctx context.Context, key string, lease time.Duration, count int) ([]keyspace.Z, error) {
	for ctx.Err() == nil {
		members, wait, err := c.WithContext(ctx).takeDue(key, lease, count).patiently().dueMembers()
		if len(members) > 0 || err != nil {
			return members, err
		}
		sleep(ctx, wait)
	}
	return nil, ctx.Err()
}
