package keyspace

import (
	"context"
	"slices"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// GroupPosition says what a consumer is to read of a stream: the entries that its
// group has not yet delivered, which is Redis's ">", unless Pending is set.
type GroupPosition struct {
	Key     string
	Pending bool     // those that the consumer itself has pending, as after a restart
	After   StreamID // with Pending: only those after this id
}

func (p GroupPosition) check() (key string, _ error) {
	if p.After != (StreamID{}) && !p.Pending || p.After == MaxStreamID {
		return p.Key, invalidOptions("After needs Pending, and must be before MaxStreamID")
	}
	return p.Key, nil
}

// XReadGroupOptions are the options of [Commands.XReadGroupWith].
type XReadGroupOptions struct {
	Count int  // how many at most from each stream; 0 for all
	NoAck bool // new entries do not become pending, so one that a consumer drops is lost
}

// XReadGroup gives a consumer up to count entries that its group has not yet
// delivered, or all if count is 0. They are pending until [Commands.XAck].
//
// Cost: O(m log n). Redis: XREADGROUP.
func (c *Commands) XReadGroup(key, group, consumer string, count int) ([]StreamEntry, error) {
	if err := badArgument(key, atLeast("count", count, 0)); err != nil {
		return nil, err
	}
	read := groupRead{c, group, consumer, XReadGroupOptions{Count: count}}
	return editGroup(c.forDelivery(group, orAll(count), false), key, group, modify, nil, func(g groupEdit) []StreamEntry { return read.deliver(g, key, true) })
}

// XReadGroupWith is [Commands.XReadGroup] on several streams, each named once,
// or on what is pending. It leaves out a stream that has nothing new.
//
// Cost: O(m log n) for each key. Redis: XREADGROUP.
func (c *Commands) XReadGroupWith(group, consumer string, opts XReadGroupOptions, from ...GroupPosition) ([]StreamEntries, error) {
	keys, err := checkRead(opts.Count, from)
	if err != nil {
		return nil, err
	}
	read := groupRead{c, group, consumer, opts}
	narrow := c.forPositions(keys, func(i int) *Commands {
		if from[i].Pending {
			return c.forDelivery(group, 0, true)
		}
		return c.forDelivery(group, orAll(opts.Count), false)
	})
	return writeKeys(narrow, keys, func(op *engine.Op) ([]StreamEntries, error) { return read.from(op, from, true) })
}

// BXReadGroup is [Commands.XReadGroup], and waits for an entry if there is none.
// One waiter of each group gets it, in order of arrival. When ctx ends it returns
// ctx.Err() and has taken nothing; after Close, [ErrClosed].
//
// Cost: O(m log n). Redis: XREADGROUP.
func (db *DB) BXReadGroup(ctx context.Context, key, group, consumer string, count int) ([]StreamEntry, error) {
	return ofOneStream(db.BXReadGroupWith(ctx, group, consumer, XReadGroupOptions{Count: count}, GroupPosition{Key: key}))
}

// BXReadGroupWith is [Commands.XReadGroupWith], waiting as [DB.BXReadGroup] does
// for any of the streams. It does not wait if a position has Pending.
//
// Cost: O(m log n) for each key. Redis: XREADGROUP.
func (db *DB) BXReadGroupWith(ctx context.Context, group, consumer string, opts XReadGroupOptions, from ...GroupPosition) (found []StreamEntries, err error) {
	keys, err := checkRead(opts.Count, from)
	if err != nil {
		return nil, err
	}
	read := groupRead{&db.Commands, group, consumer, opts}
	wait := engine.Wait{Line: "group " + group, Sources: keys, Keys: keys}
	if slices.ContainsFunc(from, func(p GroupPosition) bool { return p.Pending }) {
		wait.Line = ""
	}
	wait.Arrive = func(op *engine.Op) error {
		_, err := read.each(op, from, func(g groupEdit, _ GroupPosition) []StreamEntry {
			g.see(consumer, false)
			return nil
		})
		return err
	}
	err = db.wait(ctx, wait, func(op *engine.Op, sources []string) (done bool, retryAt int64, err error) {
		turns := from
		if len(sources) < len(from) {
			turns = mapEach(sources, func(key string) GroupPosition { return GroupPosition{Key: key} })
		}
		// A try that finds nothing must change nothing, or it would wake the other waiters.
		found, err = read.from(op, turns, false)
		return len(found) > 0, value.Never, err
	})
	return result(found, err)
}

type groupRead struct {
	c               *Commands
	group, consumer string
	XReadGroupOptions
}

func (r groupRead) from(op *engine.Op, from []GroupPosition, seenAnyway bool) ([]StreamEntries, error) {
	return r.each(op, from, func(g groupEdit, p GroupPosition) []StreamEntry {
		if p.Pending {
			return r.redeliver(g, p.After)
		}
		return r.deliver(g, p.Key, seenAnyway)
	})
}

// each runs read on every position, once it has found the group at all of them.
func (r groupRead) each(op *engine.Op, from []GroupPosition, read func(groupEdit, GroupPosition) []StreamEntry) (found []StreamEntries, _ error) {
	for _, p := range from {
		entry, err := op.Handle(p.Key).Lookup(value.StreamKind)
		if err != nil {
			return nil, err
		}
		if value.StreamOf(entry.Value()).Group(r.group) == nil {
			return nil, engine.KeyError(p.Key, noSuchGroup(r.group))
		}
	}
	for _, p := range from {
		entries, err := editGroupAt(op.Handle(p.Key), r.group, modify, func(g groupEdit) []StreamEntry { return read(g, p) })
		if err != nil {
			return nil, err
		}
		if entries != nil {
			found = append(found, StreamEntries{p.Key, entries})
		}
	}
	return found, nil
}

func (r groupRead) deliver(g groupEdit, key string, seenAnyway bool) []StreamEntry {
	entries := entriesIn(g.stream, value.After(g.LastID, orAll(r.Count)))
	if len(entries) == 0 {
		if seenAnyway {
			g.see(r.consumer, false)
		}
		return nil
	}
	owner, at := g.see(r.consumer, !r.NoAck), g.GroupCursor
	first, length := g.stream.FirstID(), g.stream.Len()+r.c.unseen(key)
	for _, e := range entries {
		if at = g.stream.Advance(at, e.ID.raw(), first, length); !r.NoAck {
			g.stream.PutPending(g.j, g.Group, value.Pending{ID: e.ID.raw(), Owner: owner, Time: owner.Seen, Deliveries: 1})
		}
	}
	g.Move(g.j, at)
	return entries
}

// redeliver never returns nil.
func (r groupRead) redeliver(g groupEdit, after StreamID) []StreamEntry {
	owner := g.see(r.consumer, false)
	var held []value.Pending
	for p := range g.PendingFrom(after.Next().raw(), owner) {
		if held = append(held, p); len(held) == r.Count {
			break
		}
	}
	return mapEach(held, func(p value.Pending) StreamEntry {
		fields := fieldsOf(g.stream, p.ID)
		if fields != nil {
			p.Time, p.Deliveries = owner.Seen, value.OneMore(p.Deliveries)
			g.stream.PutPending(g.j, g.Group, p)
		}
		return StreamEntry{StreamID(p.ID), fields}
	})
}

// fieldsOf returns nil if there is no such entry.
func fieldsOf(s *value.Stream, id value.StreamID) []Field {
	return entryIn(s, value.Just(id)).Fields
}

func mapEach[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
