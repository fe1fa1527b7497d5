package keyspace

import (
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// inspectStream returns f of the stream at key, which must exist.
func inspectStream[R any](c *Commands, key string, f func(s *value.Stream) R) (r R, err error) {
	found := false
	if err = readStream(c, key, func(s *value.Stream) { r, found = f(s), true }); err == nil && !found {
		err = engine.KeyError(key, ErrNoSuchKey)
	}
	return r, err
}

// inspectGroup is editGroup for a command that only reads.
func inspectGroup[R any](c *Commands, key, group string, missing error, f func(g *value.Group, op *engine.Op) R) (R, error) {
	return readKeys(c.forGroups(), []string{key}, func(op *engine.Op) (r R, _ error) {
		stored, err := lookup(op, key, value.StreamKind)
		s := value.StreamOf(stored)
		switch g := s.Group(group); {
		case err != nil:
			return r, err
		case g != nil:
			return f(g, op), nil
		case s != nil || missing == nil:
			missing = noSuchGroup(group)
		}
		return r, engine.KeyError(key, missing)
	})
}

// StreamInfo describes a stream.
type StreamInfo struct {
	Len, Groups  int
	First, Last  StreamEntry // zero if it has no entries
	LastID       StreamID    // which a new entry must come after
	MaxDeletedID StreamID    // the greatest that was deleted, trims aside
	EntriesAdded int64       // in all its life
}

// XInfoStream describes the stream at key. A missing key gives [ErrNoSuchKey].
//
// Cost: O(log n). Redis: XINFO.
func (c *Commands) XInfoStream(key string) (StreamInfo, error) {
	return inspectStream(c.forEnds(), key, func(s *value.Stream) StreamInfo {
		marks := s.Marks()
		return StreamInfo{
			Len: s.Len() + c.unseen(key), Groups: len(s.Groups()), First: entryIn(s, oldestEntry), Last: entryIn(s, newestEntry),
			LastID: StreamID(marks.LastID), MaxDeletedID: StreamID(marks.MaxDeletedID), EntriesAdded: marks.Added,
		}
	})
}

// GroupInfo describes a consumer group.
type GroupInfo struct {
	Name               string
	Consumers, Pending int
	LastID             StreamID     // the last that it delivered
	Lag                int          // how many entries it has yet to deliver
	EntriesRead        Maybe[int64] // Redis's count of the entries ever added up to LastID, which a deletion can make unknown
}

// XInfoGroups describes the groups of a stream, in order of name. A missing key
// gives [ErrNoSuchKey].
//
// Cost: O(log n) for each group, and a step for each 100 entries between it and a later deletion. Redis: XINFO.
func (c *Commands) XInfoGroups(key string) ([]GroupInfo, error) {
	return inspectStream(c, key, func(s *value.Stream) []GroupInfo {
		return mapEach(s.Groups(), func(g *value.Group) GroupInfo {
			return GroupInfo{
				Name: g.Name, Consumers: len(g.Consumers), Pending: g.PendingLen(), LastID: StreamID(g.LastID),
				Lag: s.CountAfter(g.LastID), EntriesRead: maybe(g.Read, g.Read != value.Unknown),
			}
		})
	})
}

// ConsumerInfo describes a consumer.
type ConsumerInfo struct {
	Name     string
	Pending  int
	Idle     time.Duration        // since it last asked to read or claim
	Inactive Maybe[time.Duration] // since an entry last became pending for it, if any has
}

// XInfoConsumers describes the consumers of a group, in order of name.
//
// Cost: O(m). Redis: XINFO.
func (c *Commands) XInfoConsumers(key, group string) ([]ConsumerInfo, error) {
	return inspectGroup(c, key, group, ErrNoSuchKey, func(g *value.Group, op *engine.Op) []ConsumerInfo {
		return mapEach(g.Consumers, func(c *value.Consumer) ConsumerInfo {
			return ConsumerInfo{c.Name, c.PendingLen(), idleFor(c.Seen, op.Now()), maybe(idleFor(c.Active, op.Now()), c.Active != value.Unknown)}
		})
	})
}

// PendingSummary sums up what a group has delivered and is waiting to have acknowledged.
type PendingSummary struct {
	Count       int
	First, Last StreamID       // zero if there is nothing
	Consumers   []PendingCount // those that have any, in order of name
}

// PendingCount is how many entries a consumer has pending.
type PendingCount struct {
	Consumer string
	Count    int
}

// XPending sums up what a group has pending.
//
// Cost: O(1) for each consumer. Redis: XPENDING.
func (c *Commands) XPending(key, group string) (PendingSummary, error) {
	return inspectGroup(c, key, group, nil, func(g *value.Group, _ *engine.Op) PendingSummary {
		first, last := g.PendingBounds()
		sum := PendingSummary{Count: g.PendingLen(), First: StreamID(first), Last: StreamID(last)}
		for _, c := range g.Consumers {
			if n := c.PendingLen(); n > 0 {
				sum.Consumers = append(sum.Consumers, PendingCount{c.Name, n})
			}
		}
		return sum
	})
}

// PendingEntry is an entry that has been delivered and not acknowledged.
type PendingEntry struct {
	ID         StreamID
	Consumer   string
	Idle       time.Duration // since its last delivery
	Deliveries int64
}

// XPendingOptions narrow the result of [Commands.XPendingRange].
type XPendingOptions struct {
	Count    int           // how many at most; 0 for all
	Consumer *string       // only this one's
	MinIdle  time.Duration // only those that are this idle
}

// XPendingRange lists what a group has pending, with ids from first to last.
//
// Cost: O(log n + m), and under MinIdle a step for each that it passes over. Redis: XPENDING.
func (c *Commands) XPendingRange(key, group string, first, last StreamID, opts XPendingOptions) ([]PendingEntry, error) {
	if err := badArgument(key, atLeast("count", opts.Count, 0), checkIdle(opts.MinIdle)); err != nil {
		return nil, err
	}
	return inspectGroup(c, key, group, nil, func(g *value.Group, op *engine.Op) (found []PendingEntry) {
		var owner *value.Consumer
		if opts.Consumer != nil {
			if owner = g.Consumer(*opts.Consumer); owner == nil {
				return nil
			}
		}
		found = make([]PendingEntry, 0, min(opts.Count, g.PendingLen(), 128))
		for p := range g.PendingFrom(first.raw(), owner) {
			if last.raw().Less(p.ID) || len(found) == orAll(opts.Count) {
				break
			}
			if idle := idleFor(p.Time, op.Now()); idle >= opts.MinIdle {
				found = append(found, PendingEntry{StreamID(p.ID), p.Owner.Name, idle, p.Deliveries})
			}
		}
		return found
	})
}
