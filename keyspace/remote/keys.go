package remote

import (
	"math"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
)

// Type is [keyspace.Commands.Type].
func (c *Client) Type(key string) (keyspace.Type, error) {
	name, _, err := c.read("type", key).text()
	if err != nil {
		return keyspace.TypeNone, err
	}
	t, err := typeNamed(name)
	return t, engine.KeyError(key, err)
}

func typeNamed(name string) (keyspace.Type, error) {
	for t := range keyspace.TypeStream + 1 {
		if t.String() == name {
			return t, nil
		}
	}
	return keyspace.TypeNone, errOtherType
}

// Exists is [keyspace.Commands.Exists].
func (c *Client) Exists(keys ...string) (int, error) {
	return c.read("exists", keys...).needs(len(keys), "ping").int()
}

// Del is [keyspace.Commands.Del].
func (c *Client) Del(keys ...string) (int, error) {
	return c.write("unlink", keys...).needs(len(keys), "ping").int()
}

// Rename is [keyspace.Commands.Rename].
func (c *Client) Rename(src, dst string) error { return c.write("rename", src, dst).done() }

// RenameNX is [keyspace.Commands.RenameNX].
func (c *Client) RenameNX(src, dst string) (bool, error) { return c.write("renamenx", src, dst).bool() }

// Copy is [keyspace.Commands.Copy].
func (c *Client) Copy(src, dst string) (bool, error) {
	return c.CopyWith(src, dst, keyspace.CopyOptions{})
}

// CopyWith is [keyspace.Commands.CopyWith].
func (c *Client) CopyWith(src, dst string, opts keyspace.CopyOptions) (bool, error) {
	return c.write("copy", src, dst).argIf(opts.Replace, "replace").check1(dry.CopyWith(src, dst, opts)).bool()
}

// MemoryUsage is [keyspace.Commands.MemoryUsage], by the server's estimate.
func (c *Client) MemoryUsage(key string) (bytes int64, ok bool, err error) {
	return optional(c.read("memory").arg("usage").key(key), redis.NewIntCmd)
}

// Expire is [keyspace.Commands.Expire].
func (c *Client) Expire(key string, ttl time.Duration) (bool, error) {
	return c.ExpireWith(key, ttl, keyspace.ExpireOptions{})
}

// ExpireWith is [keyspace.Commands.ExpireWith].
func (c *Client) ExpireWith(key string, ttl time.Duration, opts keyspace.ExpireOptions) (bool, error) {
	return c.write("pexpire", key).arg(roundUp(ttl, time.Millisecond)).conditions(opts).
		check1(dry.ExpireWith(key, ttl, opts)).bool()
}

// ExpireAt is [keyspace.Commands.ExpireAt].
func (c *Client) ExpireAt(key string, deadline time.Time) (bool, error) {
	return c.ExpireAtWith(key, deadline, keyspace.ExpireOptions{})
}

// ExpireAtWith is [keyspace.Commands.ExpireAtWith].
func (c *Client) ExpireAtWith(key string, deadline time.Time, opts keyspace.ExpireOptions) (bool, error) {
	return c.write("pexpireat", key).arg(unixMillis(deadline)).conditions(opts).
		check1(dry.ExpireAtWith(key, deadline, opts)).bool()
}

// Persist is [keyspace.Commands.Persist].
func (c *Client) Persist(key string) (bool, error) { return c.write("persist", key).bool() }

// TTL is [keyspace.Commands.TTL].
func (c *Client) TTL(key string) (ttl time.Duration, state keyspace.TTLState, err error) {
	millis, err := c.read("pttl", key).int64()
	if err != nil {
		return 0, keyspace.Missing, err
	}
	left := toTTL(millis)
	return left.TTL, left.State, nil
}

// ExpireTime is [keyspace.Commands.ExpireTime].
func (c *Client) ExpireTime(key string) (deadline time.Time, state keyspace.TTLState, err error) {
	millis, err := c.read("pexpiretime", key).int64()
	if err != nil {
		return time.Time{}, keyspace.Missing, err
	}
	end := toDeadline(millis)
	return end.Deadline, end.State, nil
}

func toTTLState(millis int64) keyspace.TTLState {
	switch millis {
	case -2:
		return keyspace.Missing
	case -1:
		return keyspace.Persistent
	}
	return keyspace.Expiring
}

func toTTL(millis int64) keyspace.FieldTTL {
	const longest = math.MaxInt64 / int64(time.Millisecond)
	return keyspace.FieldTTL{TTL: time.Duration(min(max(millis, 0), longest)) * time.Millisecond, State: toTTLState(millis)}
}

func toDeadline(millis int64) keyspace.FieldDeadline {
	if millis < 0 {
		return keyspace.FieldDeadline{State: toTTLState(millis)}
	}
	return keyspace.FieldDeadline{Deadline: time.UnixMilli(millis), State: keyspace.Expiring}
}
