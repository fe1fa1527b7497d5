package remote

import (
	"context"
	"errors"
	"math"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

func toID(part any) keyspace.StreamID {
	id, _ := keyspace.ParseStreamID(as[string](part)) // zero for nil
	return id
}

// toEntry reads an id and its fields, or an id alone. go-redis's own reader would
// put the fields in a map, which loses their order and repeats.
func toEntry(part any) keyspace.StreamEntry {
	pair, ok := part.([]any)
	if !ok {
		return keyspace.StreamEntry{ID: toID(part)}
	}
	entry := keyspace.StreamEntry{ID: toID(at[any](pair, 0))}
	if flat := at[[]any](pair, 1); flat != nil {
		entry.Fields = pairs(flat, func(name, val any) keyspace.Field { return toField(as[string](name), as[string](val)) })
	}
	return entry
}

func (r *request) entries() ([]keyspace.StreamEntry, error) {
	return values(r, redis.NewSliceCmd, toEntry)
}

func (r *request) ids(ids []keyspace.StreamID) *request {
	return r.each(convert(ids, keyspace.StreamID.String))
}

func (r *request) count(n int) *request { return r.argIf(n > 0, "count", n) }

func (r *request) trim(opts keyspace.XTrimOptions) *request {
	how := choose(opts.Approx, "~", "=")
	if opts.MaxLen != nil {
		r.arg("maxlen", how, *opts.MaxLen)
	} else {
		r.arg("minid", how, opts.MinID.String())
	}
	return r.argIf(opts.Limit > 0, "limit", opts.Limit).refs(opts.Refs)
}

// XAdd is [keyspace.Commands.XAdd], on the server's clock.
func (c *Client) XAdd(key string, fields ...keyspace.Field) (keyspace.StreamID, error) {
	id, _, err := c.XAddWith(key, keyspace.XAddOptions{}, fields...)
	return id, err
}

// XAddWith is [keyspace.Commands.XAddWith].
func (c *Client) XAddWith(key string, opts keyspace.XAddOptions, fields ...keyspace.Field) (id keyspace.StreamID, added bool, err error) {
	chosen := choose(opts.ID == id, "*", opts.ID.String())
	if opts.AutoSeq {
		chosen = strconv.FormatUint(opts.ID.Millis, 10) + "-*"
	}
	add := func(r *request) (keyspace.StreamID, bool, error) {
		text, added, err := r.argIf(opts.NoMkStream, "nomkstream").arg(chosen).fields(fields).text()
		return toID(text), added, err
	}
	r := c.write("xadd", key).check2(dry.XAddWith(key, opts, fields...))
	if opts.Trim != (keyspace.XTrimOptions{}) {
		r.trim(opts.Trim)
	}
	if id, added, err = add(r); lacksPolicies(err) && opts.Trim.Refs != keyspace.KeepRefs {
		return add(c.scriptedTrim(addingRefsScript, "xadd", key, opts.Trim))
	}
	return id, added, err
}

// XLen is [keyspace.Commands.XLen].
func (c *Client) XLen(key string) (int, error) { return c.read("xlen", key).int() }

// XRange is [keyspace.Commands.XRange].
func (c *Client) XRange(key string, first, last keyspace.StreamID) ([]keyspace.StreamEntry, error) {
	return c.XRangeWith(key, first, last, keyspace.XRangeOptions{})
}

// XRevRange is [keyspace.Commands.XRevRange].
func (c *Client) XRevRange(key string, last, first keyspace.StreamID) ([]keyspace.StreamEntry, error) {
	return c.XRangeWith(key, first, last, keyspace.XRangeOptions{Rev: true})
}

// XRangeWith is [keyspace.Commands.XRangeWith].
func (c *Client) XRangeWith(key string, first, last keyspace.StreamID, opts keyspace.XRangeOptions) ([]keyspace.StreamEntry, error) {
	return c.read(choose(opts.Rev, "xrevrange", "xrange"), key).check1(dry.XRangeWith(key, first, last, opts)).
		arg(choose(opts.Rev, last, first).String(), choose(opts.Rev, first, last).String()).count(opts.Count).entries()
}

// XDel is [keyspace.Commands.XDel].
func (c *Client) XDel(key string, ids ...keyspace.StreamID) (int, error) {
	return c.write("xdel", key).ids(ids).needs(len(ids), "xlen").int()
}

// XDelEx is [keyspace.Commands.XDelEx].
func (c *Client) XDelEx(key string, policy keyspace.RefPolicy, ids ...keyspace.StreamID) ([]keyspace.EntryOutcome, error) {
	return c.deleteEach("xdelex", key, policy, ids)
}

// XTrim is [keyspace.Commands.XTrim].
func (c *Client) XTrim(key string, maxLen int) (int, error) {
	return c.XTrimWith(key, keyspace.XTrimOptions{MaxLen: &maxLen})
}

// XTrimWith is [keyspace.Commands.XTrimWith].
func (c *Client) XTrimWith(key string, opts keyspace.XTrimOptions) (int, error) {
	n, err := c.write("xtrim", key).check1(dry.XTrimWith(key, opts)).trim(opts).int()
	if lacksPolicies(err) && opts.Refs != keyspace.KeepRefs {
		return c.scriptedTrim(refsScript, "xtrim", key, opts).int()
	}
	return n, err
}

// XSetID is [keyspace.Commands.XSetID].
func (c *Client) XSetID(key string, last keyspace.StreamID) error {
	return c.XSetIDWith(key, last, keyspace.XSetIDOptions{})
}

// XSetIDWith is [keyspace.Commands.XSetIDWith].
func (c *Client) XSetIDWith(key string, last keyspace.StreamID, opts keyspace.XSetIDOptions) error {
	return c.write("xsetid", key).check(dry.XSetIDWith(key, last, opts)).arg(last.String()).
		number("entriesadded", opts.EntriesAdded).arg("maxdeletedid", opts.MaxDeletedID.String()).done()
}

func (r *request) number(name string, n *int64) *request {
	if n != nil {
		r.arg(name, *n)
	}
	return r
}

// XRead is [keyspace.Commands.XRead].
func (c *Client) XRead(key string, after keyspace.StreamID, count int) ([]keyspace.StreamEntry, error) {
	return ofOneStream(c.XReadWith(keyspace.XReadOptions{Count: count}, keyspace.StreamPosition{Key: key, After: after}))
}

// XReadWith is [keyspace.Commands.XReadWith].
func (c *Client) XReadWith(opts keyspace.XReadOptions, from ...keyspace.StreamPosition) ([]keyspace.StreamEntries, error) {
	r := c.xread(opts, from)
	cmd, _, err := send(r, redis.NewCmd)
	return toStreams(cmd.Val(), r.keys), err
}

// BXRead is [keyspace.DB.BXRead]. It waits as [Client.BLPop] does.
func (c *Client) BXRead(ctx context.Context, key string, after keyspace.StreamID, count int) ([]keyspace.StreamEntry, error) {
	return ofOneStream(c.BXReadWith(ctx, keyspace.XReadOptions{Count: count}, keyspace.StreamPosition{Key: key, After: after}))
}

// BXReadWith is [keyspace.DB.BXReadWith].
func (c *Client) BXReadWith(ctx context.Context, opts keyspace.XReadOptions, from ...keyspace.StreamPosition) ([]keyspace.StreamEntries, error) {
	r := c.WithContext(ctx).xread(opts, from, "block", forever)
	cmd, err := await(ctx, r, redis.NewCmd)
	return toStreams(cmd.Val(), r.keys), err
}

// xread turns New and Last into ids first. A wait may be sent again, and must then
// start where it did; and Valkey's "+" finds nothing once the last entry is deleted.
func (c *Client) xread(opts keyspace.XReadOptions, from []keyspace.StreamPosition, options ...any) *request {
	r := c.read("xread").check1(dry.XReadWith(opts, from...)).arg(options...).count(opts.Count).arg("streams").
		key(convert(from, func(p keyspace.StreamPosition) string { return p.Key })...)
	for _, p := range from {
		if (p.New || p.Last) && r.ready() == nil {
			info, err := c.XInfoStream(p.Key)
			if !errors.Is(err, keyspace.ErrNoSuchKey) {
				r.err = err
			}
			p.After = choose(p.Last && info.Len > 0, info.Last.ID.Prev(), info.LastID)
		}
		r.arg(p.After.String())
	}
	return r
}

// toStreams reads the reply to a read of keys, which is a map in RESP3.
func toStreams(reply any, keys []string) (found []keyspace.StreamEntries) {
	byKey, _ := reply.(map[any]any)
	for _, key := range keys {
		if entries, ok := byKey[key]; ok {
			found = append(found, keyspace.StreamEntries{Key: key, Entries: convert(as[[]any](entries), toEntry)})
		}
	}
	for _, part := range as[[]any](reply) {
		pair := as[[]any](part)
		found = append(found, keyspace.StreamEntries{Key: at[string](pair, 0), Entries: convert(at[[]any](pair, 1), toEntry)})
	}
	return found
}

func ofOneStream(found []keyspace.StreamEntries, err error) ([]keyspace.StreamEntry, error) {
	only, _, err := first(found, err)
	return only.Entries, err
}

const everything = math.MaxInt // as a count
