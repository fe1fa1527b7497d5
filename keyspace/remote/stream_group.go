package remote

import (
	"cmp"
	"context"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

func (c *Client) xgroup(verb, key, group string) *request {
	return c.write("xgroup").arg(verb).key(key).arg(group)
}

func (r *request) groupStart(opts keyspace.XGroupOptions) *request {
	return r.arg(choose(opts.New, "$", opts.After.String())).argIf(opts.MkStream, "mkstream").number("entriesread", opts.EntriesRead)
}

// XGroupCreate is [keyspace.Commands.XGroupCreate].
func (c *Client) XGroupCreate(key, group string, after keyspace.StreamID) error {
	return c.XGroupCreateWith(key, group, keyspace.XGroupOptions{After: after})
}

// XGroupCreateWith is [keyspace.Commands.XGroupCreateWith].
func (c *Client) XGroupCreateWith(key, group string, opts keyspace.XGroupOptions) error {
	return c.xgroup("create", key, group).check(dry.XGroupCreateWith(key, group, opts)).groupStart(opts).done()
}

// XGroupSetID is [keyspace.Commands.XGroupSetID].
func (c *Client) XGroupSetID(key, group string, after keyspace.StreamID) error {
	return c.XGroupSetIDWith(key, group, keyspace.XGroupOptions{After: after})
}

// XGroupSetIDWith is [keyspace.Commands.XGroupSetIDWith].
func (c *Client) XGroupSetIDWith(key, group string, opts keyspace.XGroupOptions) error {
	return c.xgroup("setid", key, group).check(dry.XGroupSetIDWith(key, group, opts)).groupStart(opts).done()
}

// XGroupDestroy is [keyspace.Commands.XGroupDestroy].
func (c *Client) XGroupDestroy(key, group string) (bool, error) {
	return c.xgroup("destroy", key, group).bool()
}

// XGroupCreateConsumer is [keyspace.Commands.XGroupCreateConsumer].
func (c *Client) XGroupCreateConsumer(key, group, consumer string) (bool, error) {
	return c.xgroup("createconsumer", key, group).arg(consumer).bool()
}

// XGroupDelConsumer is [keyspace.Commands.XGroupDelConsumer].
func (c *Client) XGroupDelConsumer(key, group, consumer string) (pending int, err error) {
	return c.xgroup("delconsumer", key, group).arg(consumer).int()
}

// XReadGroup is [keyspace.Commands.XReadGroup].
func (c *Client) XReadGroup(key, group, consumer string, count int) ([]keyspace.StreamEntry, error) {
	return ofOneStream(c.XReadGroupWith(group, consumer, keyspace.XReadGroupOptions{Count: count}, keyspace.GroupPosition{Key: key}))
}

// XReadGroupWith is [keyspace.Commands.XReadGroupWith].
func (c *Client) XReadGroupWith(group, consumer string, opts keyspace.XReadGroupOptions, from ...keyspace.GroupPosition) ([]keyspace.StreamEntries, error) {
	r := c.write("xreadgroup").arg("group", group, consumer).groupPositions(opts, from)
	cmd, _, err := send(r, redis.NewCmd)
	return toStreams(cmd.Val(), r.keys), err
}

// BXReadGroup is [keyspace.DB.BXReadGroup]. It waits as [Client.BLPop] does.
func (c *Client) BXReadGroup(ctx context.Context, key, group, consumer string, count int) ([]keyspace.StreamEntry, error) {
	return ofOneStream(c.BXReadGroupWith(ctx, group, consumer, keyspace.XReadGroupOptions{Count: count}, keyspace.GroupPosition{Key: key}))
}

// BXReadGroupWith is [keyspace.DB.BXReadGroupWith].
func (c *Client) BXReadGroupWith(ctx context.Context, group, consumer string, opts keyspace.XReadGroupOptions, from ...keyspace.GroupPosition) ([]keyspace.StreamEntries, error) {
	r := c.write("xreadgroup").arg("group", group, consumer, "block", forever).groupPositions(opts, from)
	cmd, err := await(ctx, r, redis.NewCmd)
	return toStreams(cmd.Val(), r.keys), err
}

func (r *request) groupPositions(opts keyspace.XReadGroupOptions, from []keyspace.GroupPosition) *request {
	return r.check1(dry.XReadGroupWith("", "", opts, from...)).count(opts.Count).argIf(opts.NoAck, "noack").arg("streams").
		key(convert(from, func(p keyspace.GroupPosition) string { return p.Key })...).
		each(convert(from, func(p keyspace.GroupPosition) string { return choose(p.Pending, p.After.String(), ">") }))
}

// XAck is [keyspace.Commands.XAck].
func (c *Client) XAck(key, group string, ids ...keyspace.StreamID) (int, error) {
	return c.write("xack", key).arg(group).ids(ids).needs(len(ids), "xlen").int()
}

// XAckDel is [keyspace.Commands.XAckDel].
func (c *Client) XAckDel(key, group string, policy keyspace.RefPolicy, ids ...keyspace.StreamID) ([]keyspace.EntryOutcome, error) {
	return c.deleteEach("xackdel", key, policy, ids, group)
}

// XClaim is [keyspace.Commands.XClaim].
func (c *Client) XClaim(key, group, consumer string, minIdle time.Duration, ids ...keyspace.StreamID) ([]keyspace.StreamEntry, error) {
	return c.XClaimWith(key, group, consumer, keyspace.XClaimOptions{MinIdle: minIdle}, ids...)
}

// XClaimWith is [keyspace.Commands.XClaimWith].
func (c *Client) XClaimWith(key, group, consumer string, opts keyspace.XClaimOptions, ids ...keyspace.StreamID) ([]keyspace.StreamEntry, error) {
	return c.write("xclaim", key).check1(dry.XClaimWith(key, group, consumer, opts)).
		arg(group, consumer, roundUp(opts.MinIdle, time.Millisecond)).
		ids(ids).argIf(len(ids) == 0, "0-0"). // a server wants one, and no entry has this
		argIf(opts.Idle != 0, "idle", roundUp(opts.Idle, time.Millisecond)).argIf(!opts.Time.IsZero(), "time", opts.Time.UnixMilli()).
		number("retrycount", opts.Deliveries).argIf(opts.Force, "force").argIf(opts.JustID, "justid").
		argIf(opts.LastID != keyspace.StreamID{}, "lastid", opts.LastID.String()).entries()
}

// XAutoClaim is [keyspace.Commands.XAutoClaim].
func (c *Client) XAutoClaim(key, group, consumer string, minIdle time.Duration, start keyspace.StreamID) (keyspace.XAutoClaimResult, error) {
	return c.XAutoClaimWith(key, group, consumer, keyspace.XAutoClaimOptions{MinIdle: minIdle, Start: start})
}

// XAutoClaimWith is [keyspace.Commands.XAutoClaimWith].
func (c *Client) XAutoClaimWith(key, group, consumer string, opts keyspace.XAutoClaimOptions) (keyspace.XAutoClaimResult, error) {
	// A server allocates for the whole count before it starts.
	const most = 1 << 20
	reply, err := c.write("xautoclaim", key).check1(dry.XAutoClaimWith(key, group, consumer, opts)).
		arg(group, consumer, roundUp(opts.MinIdle, time.Millisecond), opts.Start.String()).count(min(opts.Count, most)).argIf(opts.JustID, "justid").array()
	return keyspace.XAutoClaimResult{
		Next: toID(at[any](reply, 0)), Entries: convert(at[[]any](reply, 1), toEntry), Deleted: convert(at[[]any](reply, 2), toID),
	}, err
}

// XPending is [keyspace.Commands.XPending].
func (c *Client) XPending(key, group string) (keyspace.PendingSummary, error) {
	reply, err := c.read("xpending", key).arg(group).array()
	return keyspace.PendingSummary{
		Count: int(at[int64](reply, 0)), First: toID(at[any](reply, 1)), Last: toID(at[any](reply, 2)),
		Consumers: convert(at[[]any](reply, 3), func(part any) keyspace.PendingCount {
			pair := as[[]any](part)
			return keyspace.PendingCount{Consumer: at[string](pair, 0), Count: int(toInt(at[string](pair, 1)))}
		}),
	}, err
}

// XPendingRange is [keyspace.Commands.XPendingRange].
func (c *Client) XPendingRange(key, group string, first, last keyspace.StreamID, opts keyspace.XPendingOptions) ([]keyspace.PendingEntry, error) {
	r := c.read("xpending", key).check1(dry.XPendingRange(key, group, first, last, opts)).arg(group).
		argIf(opts.MinIdle > 0, "idle", roundUp(opts.MinIdle, time.Millisecond)).arg(first.String(), last.String(), cmp.Or(opts.Count, everything))
	if opts.Consumer != nil {
		r.arg(*opts.Consumer)
	}
	return values(r, redis.NewSliceCmd, func(part any) keyspace.PendingEntry {
		row := as[[]any](part)
		return keyspace.PendingEntry{ID: toID(at[any](row, 0)), Consumer: at[string](row, 1), Idle: toIdle(at[any](row, 2)), Deliveries: at[int64](row, 3)}
	})
}

func toIdle(millis any) time.Duration {
	return time.Duration(max(as[int64](millis), 0)) * time.Millisecond
}
