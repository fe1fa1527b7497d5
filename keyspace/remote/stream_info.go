package remote

import (
	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

// toRecord reads a reply of names and values, which is a flat array in RESP2.
func toRecord(part any) map[any]any {
	record, ok := part.(map[any]any)
	if flat := as[[]any](part); !ok {
		record = make(map[any]any, len(flat)/2)
		for i := 0; i+1 < len(flat); i += 2 {
			record[as[string](flat[i])] = flat[i+1]
		}
	}
	return record
}

func toCount(part any) int { return int(as[int64](part)) }

// XInfoStream is [keyspace.Commands.XInfoStream].
func (c *Client) XInfoStream(key string) (keyspace.StreamInfo, error) {
	reply, err := value(c.read("xinfo").arg("stream").key(key), redis.NewCmd)
	info := toRecord(reply)
	return keyspace.StreamInfo{
		Len: toCount(info["length"]), Groups: toCount(info["groups"]), EntriesAdded: as[int64](info["entries-added"]),
		LastID: toID(info["last-generated-id"]), MaxDeletedID: toID(info["max-deleted-entry-id"]),
		First: toEntry(info["first-entry"]), Last: toEntry(info["last-entry"]),
	}, err
}

// XInfoGroups is [keyspace.Commands.XInfoGroups]. A server only estimates a lag,
// and after a deletion may not even do that. So unless it gives one above 1,000,
// the entries are counted, that many to a round trip.
func (c *Client) XInfoGroups(key string) ([]keyspace.GroupInfo, error) {
	groups, err := c.groupsOf(key)
	for i := 0; i < len(groups) && err == nil; i++ {
		if groups[i].Lag <= partElements {
			groups[i].Lag, err = c.countAfter(key, groups[i].LastID)
		}
	}
	return choose(err == nil, groups, nil), err
}

// groupsOf is XInfoGroups with the server's estimate of Lag, or 0.
func (c *Client) groupsOf(key string) ([]keyspace.GroupInfo, error) {
	return values(c.read("xinfo").arg("groups").key(key), redis.NewSliceCmd, func(part any) keyspace.GroupInfo {
		info := toRecord(part)
		return keyspace.GroupInfo{
			Name: as[string](info["name"]), Consumers: toCount(info["consumers"]), Pending: toCount(info["pending"]),
			LastID: toID(info["last-delivered-id"]), EntriesRead: maybe[int64](info["entries-read"]),
			Lag: toCount(info["lag"]),
		}
	})
}

// countSome replies with how many entries follow ARGV[1], up to ARGV[2], and the id of the last.
var countSome = readScript(`
local entries = redis.call('xrange', KEYS[1], '(' .. ARGV[1], '+', 'count', ARGV[2])
return {#entries, #entries > 0 and entries[#entries][1]}`)

func (c *Client) countAfter(key string, id keyspace.StreamID) (total int, err error) {
	for n := partElements; n == partElements && id != keyspace.MaxStreamID; total += n {
		reply, err := c.eval(countSome, key).arg(id.String(), partElements).array()
		if err != nil {
			return 0, err
		}
		n, id = toCount(at[any](reply, 0)), toID(at[any](reply, 1))
	}
	return total, nil
}

// XInfoConsumers is [keyspace.Commands.XInfoConsumers].
func (c *Client) XInfoConsumers(key, group string) ([]keyspace.ConsumerInfo, error) {
	return values(c.read("xinfo").arg("consumers").key(key).arg(group), redis.NewSliceCmd, func(part any) keyspace.ConsumerInfo {
		info := toRecord(part)
		consumer := keyspace.ConsumerInfo{Name: as[string](info["name"]), Pending: toCount(info["pending"]), Idle: toIdle(info["idle"])}
		consumer.Inactive.Value, consumer.Inactive.OK = toIdle(info["inactive"]), as[int64](info["inactive"]) >= 0
		return consumer
	})
}
