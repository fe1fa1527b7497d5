package remote

import (
	"github.com/redis/go-redis/v9"
)

func (r *request) setMembers(members []string) *request {
	return r.each(members).needs(len(members), "scard")
}

// SAdd is [keyspace.Commands.SAdd].
func (c *Client) SAdd(key string, members ...string) (added int, err error) {
	return c.write("sadd", key).setMembers(members).int()
}

// SRem is [keyspace.Commands.SRem].
func (c *Client) SRem(key string, members ...string) (removed int, err error) {
	return c.write("srem", key).setMembers(members).int()
}

// SCard is [keyspace.Commands.SCard].
func (c *Client) SCard(key string) (int, error) { return c.read("scard", key).int() }

// SIsMember is [keyspace.Commands.SIsMember].
func (c *Client) SIsMember(key, member string) (bool, error) {
	return c.read("sismember", key).arg(member).bool()
}

// SMIsMember is [keyspace.Commands.SMIsMember].
func (c *Client) SMIsMember(key string, members ...string) ([]bool, error) {
	return value(c.read("smismember", key).setMembers(members), redis.NewBoolSliceCmd)
}

// SMembers is [keyspace.Commands.SMembers].
func (c *Client) SMembers(key string) ([]string, error) { return c.read("smembers", key).texts() }

// SRandMember is [keyspace.Commands.SRandMember].
func (c *Client) SRandMember(key string) (member string, ok bool, err error) {
	return c.read("srandmember", key).text()
}

// SRandMemberCount is [keyspace.Commands.SRandMemberCount].
func (c *Client) SRandMemberCount(key string, count int) ([]string, error) {
	return c.read("srandmember", key).arg(count).check1(dry.SRandMemberCount(key, count)).texts()
}

// SPop is [keyspace.Commands.SPop].
func (c *Client) SPop(key string) (member string, ok bool, err error) {
	return c.write("spop", key).text()
}

// SPopCount is [keyspace.Commands.SPopCount].
func (c *Client) SPopCount(key string, count int) ([]string, error) {
	return c.write("spop", key).arg(count).check1(dry.SPopCount(key, count)).texts()
}

// SMove is [keyspace.Commands.SMove].
func (c *Client) SMove(src, dst, member string) (bool, error) {
	return c.write("smove", src, dst).arg(member).bool()
}

// SInter is [keyspace.Commands.SInter].
func (c *Client) SInter(keys ...string) ([]string, error) {
	return c.read("sinter", keys...).check1(dry.SInter(keys...)).texts()
}

// SUnion is [keyspace.Commands.SUnion].
func (c *Client) SUnion(keys ...string) ([]string, error) {
	return c.read("sunion", keys...).check1(dry.SUnion(keys...)).texts()
}

// SDiff is [keyspace.Commands.SDiff].
func (c *Client) SDiff(keys ...string) ([]string, error) {
	return c.read("sdiff", keys...).check1(dry.SDiff(keys...)).texts()
}

// SInterStore is [keyspace.Commands.SInterStore].
func (c *Client) SInterStore(dst string, keys ...string) (int, error) {
	return c.write("sinterstore", dst).key(keys...).check1(dry.SInterStore(dst, keys...)).int()
}

// SUnionStore is [keyspace.Commands.SUnionStore].
func (c *Client) SUnionStore(dst string, keys ...string) (int, error) {
	return c.write("sunionstore", dst).key(keys...).check1(dry.SUnionStore(dst, keys...)).int()
}

// SDiffStore is [keyspace.Commands.SDiffStore].
func (c *Client) SDiffStore(dst string, keys ...string) (int, error) {
	return c.write("sdiffstore", dst).key(keys...).check1(dry.SDiffStore(dst, keys...)).int()
}

// SInterCard is [keyspace.Commands.SInterCard].
func (c *Client) SInterCard(limit int, keys ...string) (int, error) {
	return c.read("sintercard").countedKeys(keys).arg("limit", limit).check1(dry.SInterCard(limit, keys...)).int()
}
