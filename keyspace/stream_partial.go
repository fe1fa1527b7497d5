package keyspace

import (
	"strings"

	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/partial"
	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// These are the methods of partial.go for streams.

func init() {
	partial.StreamAt = func(commands any, key string) (found *value.Stream) {
		_ = readStream(commands.(*Commands), key, func(s *value.Stream) { found = s }) // another type is no stream
		return found
	}
	partial.PutStream = func(commands any, key string, s *value.Stream) error {
		return commands.(*Commands).access.Write(key, func(k *engine.Key) error { return k.Put(s, k.Entry().Deadline()) })
	}
}

// forStream calls need only in a remote transaction.
func (c *Commands) forStream(need func() partial.StreamNeed) *Commands {
	if c.source == nil {
		return c
	}
	return c.needing(partial.Need{Kind: partial.Names, Stream: need()})
}

func (c *Commands) forEntries(q value.StreamRange) *Commands {
	return c.forStream(func() partial.StreamNeed { return partial.StreamNeed{Ranges: []value.StreamRange{q}} })
}

func (c *Commands) forEnds() *Commands {
	return c.forStream(func() partial.StreamNeed {
		return partial.StreamNeed{Ranges: []value.StreamRange{oldestEntry, newestEntry}, Groups: true}
	})
}

func (c *Commands) forIDs(ids []StreamID, groups bool) *Commands {
	return c.forStream(func() partial.StreamNeed {
		return partial.StreamNeed{Groups: groups, Ranges: mapEach(ids, func(id StreamID) value.StreamRange { return value.Just(id.raw()) })}
	})
}

func (c *Commands) forGroups() *Commands { return c.forIDs(nil, true) }

func (c *Commands) forAcks(group string, ids []StreamID) *Commands {
	return c.forStream(func() partial.StreamNeed {
		return partial.StreamNeed{Group: strings.Clone(group), Acks: mapEach(ids, StreamID.raw)}
	})
}

// forDelivery is for a command on so many unread entries of a group, or on those that it has pending.
func (c *Commands) forDelivery(group string, unread int, pending bool) *Commands {
	return c.forStream(func() partial.StreamNeed {
		return partial.StreamNeed{Ranges: []value.StreamRange{oldestEntry}, Groups: true, Group: strings.Clone(group), Unread: unread, Pending: pending}
	})
}

// forVictims is for a command that trims a stream after adding so many entries.
func (c *Commands) forVictims(key string, trim *XTrimOptions, added int) *Commands {
	if c.source == nil || trim.Refs == OnlyAcked {
		return c
	}
	n, _ := c.XLen(key)
	return c.forStream(func() partial.StreamNeed {
		need := partial.StreamNeed{Groups: trim.Refs == DeleteRefs}
		if q := trim.victims(n + added); q.Limit > 0 && q.Last != (value.StreamID{}) {
			need.Ranges = []value.StreamRange{q}
		}
		return need
	})
}

// forPositions is for a read of several streams. A command has one need, so others fetch each stream's part.
func (c *Commands) forPositions(keys []string, forOne func(i int) *Commands) *Commands {
	for i := 0; i < len(keys) && c.source != nil; i++ {
		if _, err := readKeys(forOne(i), keys[i:i+1], func(*engine.Op) (int, error) { return 0, nil }); err != nil {
			return c
		}
	}
	return c.forNames()
}
