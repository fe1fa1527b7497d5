package keyspace

import (
	"time"

	"github.com/cinnabar/cinnabar/keyspace/internal/value"
)

// SExpire is [Commands.HExpire] for the members of a set. No command sees an
// expired member, and a set goes with its last one.
//
// A member keeps its deadline when it is added again, and through SMove, Copy and
// Rename. What SUnionStore and the other stores write has none. Servers have no
// deadlines for members, so these commands are not in [Cmds], and in a remote
// transaction those that set one give [errors.ErrUnsupported].
//
// Cost: O(m log n). Redis: none.
func (c *Commands) SExpire(key string, ttl time.Duration, members ...string) ([]FieldOutcome, error) {
	return c.SExpireWith(key, ttl, ExpireOptions{}, members...)
}

// SExpireWith is [Commands.SExpire] under at most one condition.
//
// Cost: O(m log n). Redis: none.
func (c *Commands) SExpireWith(key string, ttl time.Duration, opts ExpireOptions, members ...string) ([]FieldOutcome, error) {
	return expireEachAfter[value.Set](c, key, ttl, opts, members)
}

// SExpireAt is [Commands.SExpire] at a point in time, from 1970 on.
//
// Cost: O(m log n). Redis: none.
func (c *Commands) SExpireAt(key string, deadline time.Time, members ...string) ([]FieldOutcome, error) {
	return c.SExpireAtWith(key, deadline, ExpireOptions{}, members...)
}

// SExpireAtWith is [Commands.SExpireAt] under at most one condition.
//
// Cost: O(m log n). Redis: none.
func (c *Commands) SExpireAtWith(key string, deadline time.Time, opts ExpireOptions, members ...string) ([]FieldOutcome, error) {
	return expireEachAt[value.Set](c, key, deadline, opts, members)
}

// SPersist removes the deadlines of members.
//
// Cost: O(m log n). Redis: none.
func (c *Commands) SPersist(key string, members ...string) ([]FieldOutcome, error) {
	return persistEach[value.Set](c, key, members)
}

// STTL is [Commands.TTL] for the members of a set.
//
// Cost: O(m). Redis: none.
func (c *Commands) STTL(key string, members ...string) ([]FieldTTL, error) {
	return eachTTL(c, key, value.SetKind, members)
}

// SExpireTime is [Commands.ExpireTime] for the members of a set.
//
// Cost: O(m). Redis: none.
func (c *Commands) SExpireTime(key string, members ...string) ([]FieldDeadline, error) {
	return eachExpireTime(c, key, value.SetKind, members)
}
