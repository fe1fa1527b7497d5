package keyspace

import (
	"context"
	"slices"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// StreamPosition says where to start reading a stream. Set at most one of After, New and Last.
type StreamPosition struct {
	Key   string
	After StreamID // the entries after this id
	New   bool     // only those added after the call began: Redis's "$"
	Last  bool     // the newest entry, or else as New: Redis's "+"
}

// XReadOptions are the options of [Commands.XReadWith].
type XReadOptions struct {
	Count int // how many at most from each stream; 0 for all
}

// XRead returns up to count of the entries after an id, or all if count is 0.
//
// Cost: O(log n + m). Redis: XREAD.
func (c *Commands) XRead(key string, after StreamID, count int) ([]StreamEntry, error) {
	q := value.After(after.raw(), count)
	return c.XRangeWith(key, StreamID(q.First), StreamID(q.Last), XRangeOptions{Count: count})
}

// XReadWith is [Commands.XRead] on several streams, each named once. It leaves
// out those in which it finds nothing.
//
// Cost: O(log n + m) for each key. Redis: XREAD.
func (c *Commands) XReadWith(opts XReadOptions, from ...StreamPosition) ([]StreamEntries, error) {
	keys, err := checkRead(opts.Count, from)
	if err != nil {
		return nil, err
	}
	narrow := c.forPositions(keys, func(i int) *Commands {
		switch p := from[i]; {
		case p.New:
			return c.forNames()
		case p.Last:
			return c.forEntries(newestEntry)
		default:
			return c.forEntries(value.After(p.After.raw(), orAll(opts.Count)))
		}
	})
	return readKeys(narrow, keys, func(op *engine.Op) ([]StreamEntries, error) {
		return readStreams(op, slices.Clone(from), keys, opts.Count)
	})
}

// BXRead is [Commands.XRead], and waits for an entry if there is none. Every
// waiter gets it. When ctx ends it returns ctx.Err(); after Close, [ErrClosed].
//
// Cost: O(log n + m). Redis: XREAD.
func (db *DB) BXRead(ctx context.Context, key string, after StreamID, count int) ([]StreamEntry, error) {
	return ofOneStream(db.BXReadWith(ctx, XReadOptions{Count: count}, StreamPosition{Key: key, After: after}))
}

// BXReadWith is [Commands.XReadWith], waiting as [DB.BXRead] does for any of the streams.
//
// Cost: O(log n + m) for each key. Redis: XREAD.
func (db *DB) BXReadWith(ctx context.Context, opts XReadOptions, from ...StreamPosition) (found []StreamEntries, err error) {
	keys, err := checkRead(opts.Count, from)
	if err != nil {
		return nil, err
	}
	from = slices.Clone(from)
	err = db.wait(ctx, engine.Wait{Kind: value.StreamKind, Sources: keys, Keys: keys},
		func(op *engine.Op, sources []string) (done bool, retryAt int64, err error) {
			found, err = readStreams(op, from, sources, opts.Count)
			return len(found) > 0, value.Never, err
		})
	return result(found, err)
}

func ofOneStream(found []StreamEntries, err error) ([]StreamEntry, error) {
	if len(found) == 0 {
		return nil, err
	}
	return found[0].Entries, err
}

func (p StreamPosition) check() (key string, _ error) {
	if p.New && p.Last || (p.New || p.Last) && p.After != (StreamID{}) {
		return p.Key, invalidOptions("more than one of After, New and Last")
	}
	return p.Key, nil
}

// checkRead returns the keys of a read from several streams.
func checkRead[P interface{ check() (string, error) }](count int, from []P) (keys []string, err error) {
	if len(from) == 0 {
		return nil, errNoKeys
	}
	keys = make([]string, len(from))
	for i, p := range from {
		if keys[i], err = p.check(); err != nil {
			return nil, badArgument(keys[i], err)
		}
	}
	if len(keys) > 1 && len(slices.Compact(slices.Sorted(slices.Values(keys)))) < len(keys) {
		err = invalidOptions("a stream is named twice")
	}
	return keys, badArgument(keys[0], err, atLeast("count", count, 0))
}

var (
	oldestEntry = value.StreamRange{Last: value.MaxStreamID, Limit: 1}
	newestEntry = value.StreamRange{Last: value.MaxStreamID, Limit: 1, Rev: true}
)

// readStreams reads the positions whose keys are among sources, which are in the
// same order. It turns New and Last into ids, for the next try of a wait.
func readStreams(op *engine.Op, from []StreamPosition, sources []string, count int) (found []StreamEntries, _ error) {
	for i, p := range from {
		if len(sources) == 0 || sources[0] != p.Key {
			continue
		}
		sources = sources[1:]
		stored, err := lookup(op, p.Key, value.StreamKind)
		if err != nil {
			return nil, err
		}
		s := value.StreamOf(stored)
		if p.New || p.Last {
			from[i] = StreamPosition{Key: p.Key, After: StreamID(s.Marks().LastID)}
		}
		q := value.After(from[i].After.raw(), orAll(count))
		if p.Last {
			q = newestEntry
		}
		if entries := entriesIn(s, q); len(entries) > 0 {
			found = append(found, StreamEntries{p.Key, entries})
		}
	}
	return found, nil
}
