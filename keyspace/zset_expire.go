package keyspace

import (
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// ZExpire is [Commands.SExpire] for the members of a sorted set or geo key. An
// expired member is in no count, rank, range, pop or search.
//
// A member keeps its deadline when it is added again or its score changes, and
// through Copy and Rename. What ZUnionStore, ZRangeStore and the other stores
// write has none.
//
// Cost: O(m log n). Redis: none.
func (c *Commands) ZExpire(key string, ttl time.Duration, members ...string) ([]FieldOutcome, error) {
	return c.ZExpireWith(key, ttl, ExpireOptions{}, members...)
}

// ZExpireWith is [Commands.ZExpire] under at most one condition.
//
// Cost: O(m log n). Redis: none.
func (c *Commands) ZExpireWith(key string, ttl time.Duration, opts ExpireOptions, members ...string) ([]FieldOutcome, error) {
	return expireEachAfter[value.ZSet](c, key, ttl, opts, members)
}

// ZExpireAt is [Commands.ZExpire] at a point in time, from 1970 on.
//
// Cost: O(m log n). Redis: none.
func (c *Commands) ZExpireAt(key string, deadline time.Time, members ...string) ([]FieldOutcome, error) {
	return c.ZExpireAtWith(key, deadline, ExpireOptions{}, members...)
}

// ZExpireAtWith is [Commands.ZExpireAt] under at most one condition.
//
// Cost: O(m log n). Redis: none.
func (c *Commands) ZExpireAtWith(key string, deadline time.Time, opts ExpireOptions, members ...string) ([]FieldOutcome, error) {
	return expireEachAt[value.ZSet](c, key, deadline, opts, members)
}

// ZPersist removes the deadlines of members.
//
// Cost: O(m log n). Redis: none.
func (c *Commands) ZPersist(key string, members ...string) ([]FieldOutcome, error) {
	return persistEach[value.ZSet](c, key, members)
}

// ZTTL is [Commands.TTL] for the members of a sorted set.
//
// Cost: O(m). Redis: none.
func (c *Commands) ZTTL(key string, members ...string) ([]FieldTTL, error) {
	return eachTTL(c, key, value.ZSetKind, members)
}

// ZExpireTime is [Commands.ExpireTime] for the members of a sorted set.
//
// Cost: O(m). Redis: none.
func (c *Commands) ZExpireTime(key string, members ...string) ([]FieldDeadline, error) {
	return eachExpireTime(c, key, value.ZSetKind, members)
}
