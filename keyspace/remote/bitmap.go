package remote

import (
	"errors"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/bitmap"
	"github.com/cinnabar/cinnabar/keyspace"
)

// SetBit is [keyspace.Commands.SetBit], but a server allocates every byte up to
// offset.
func (c *Client) SetBit(key string, offset uint32, on bool) (was bool, err error) {
	return c.write("setbit", key).arg(offset, on).bool()
}

// GetBit is [keyspace.Commands.GetBit].
func (c *Client) GetBit(key string, offset uint32) (on bool, err error) {
	return c.read("getbit", key).arg(offset).bool()
}

// BitCount is [keyspace.Commands.BitCount].
func (c *Client) BitCount(key string) (int64, error) { return c.read("bitcount", key).int64() }

// BitCountWith is [keyspace.Commands.BitCountWith].
func (c *Client) BitCountWith(key string, r keyspace.BitRange) (int64, error) {
	stop := choose(r.NoStop, -1, r.Stop)
	return c.readRange("bitcount", key, stop, r.InBits).arg(r.Start, stop).argIf(r.InBits, "bit").int64()
}

// BitPos is [keyspace.Commands.BitPos].
func (c *Client) BitPos(key string, on bool) (offset int64, ok bool, err error) {
	return c.read("bitpos", key).arg(on).bitOffset()
}

// firstClearFromBit is BITPOS 0 from a bit with no stop, for which there is no syntax.
var firstClearFromBit = readScript(`
local offset = redis.call('bitpos', KEYS[1], 0, ARGV[1], -1, 'bit')
local length = 8 * redis.call('strlen', KEYS[1])
if offset < 0 and length > math.max(ARGV[1], 0) then return length end
return offset`)

// BitPosWith is [keyspace.Commands.BitPosWith].
func (c *Client) BitPosWith(key string, on bool, r keyspace.BitRange) (offset int64, ok bool, err error) {
	switch {
	case r.NoStop && !r.InBits:
		return c.read("bitpos", key).arg(on, r.Start).bitOffset()
	case r.NoStop && !on:
		return c.eval(firstClearFromBit, key).arg(r.Start).bitOffset()
	}
	stop := choose(r.NoStop, -1, r.Stop)
	return c.readRange("bitpos", key, stop, r.InBits).arg(on, r.Start, stop).argIf(r.InBits, "bit").bitOffset()
}

func (r *request) bitOffset() (int64, bool, error) {
	offset, ok, err := optional(r, redis.NewIntCmd)
	return max(offset, 0), ok && offset >= 0, err
}

// BitOp is [keyspace.Commands.BitOp]. An op that the server lacks runs as a
// [Client.Update].
func (c *Client) BitOp(op bitmap.Op, dst string, keys ...string) (length int, err error) {
	r := c.write("bitop").arg(op.String()).key(dst).key(keys...).check1(dry.BitOp(op, dst, keys...))
	if length, err = r.int(); !errors.Is(err, errors.ErrUnsupported) {
		return length, err
	}
	return emulate(c.Update, r.keys, func(tx *keyspace.Tx) (int, error) { return tx.BitOp(op, dst, keys...) })
}

// bitOpCount leaves nothing changed, so it is safe to send again. KEYS[1] is unused.
var bitOpCount = freeingScript(`
redis.call('bitop', ARGV[1], unpack(KEYS))
local count = redis.call('bitcount', KEYS[1])
redis.call('del', KEYS[1])
return count`)

// maxUnpack is under the number of values that Lua can pass to a function.
const maxUnpack = 7000

// BitOpCount is [keyspace.Commands.BitOpCount], but a server builds the result to
// count it. Where it lacks the op or may not write, it runs as a [Client.View].
func (c *Client) BitOpCount(op bitmap.Op, keys ...string) (count int64, err error) {
	if _, err := dry.BitOpCount(op, keys...); refusal(err) != nil {
		return 0, err
	}
	declined := len(keys) > maxUnpack
	if !declined {
		err = c.follow(keys[0], func(at site) (err error) {
			r := c.via(at).eval(bitOpCount, append([]string{scratchKey(keys[0])}, keys...)...).arg(op.String())
			r.keys, r.writes = keys, false // errors name the caller's keys
			count, err = r.int64()
			declined = errors.Is(err, errors.ErrUnsupported) || repliedWith(err, "NOPERM", "ACL failure", "READONLY")
			return choose(declined, nil, err)
		})
	}
	if !declined {
		return count, err
	}
	return emulate(c.View, keys, func(tx *keyspace.Tx) (int64, error) { return tx.BitOpCount(op, keys...) })
}

// BitField is [keyspace.Commands.BitField].
func (c *Client) BitField(key string, ops ...keyspace.BitFieldOp) ([]keyspace.Maybe[int64], error) {
	if _, err := dry.BitField(key, ops...); refusal(err) != nil {
		return nil, err
	}
	r := c.read("bitfield_ro", key)
	for _, op := range ops {
		field := choose(op.Signed, "i", "u") + strconv.Itoa(op.Width)
		if op.Action == keyspace.BitFieldGet {
			r.arg("get", field, op.Offset)
			continue
		}
		set := op.Action == keyspace.BitFieldSet
		if set && op.Overflow == keyspace.OverflowSat { // a server may saturate a low value upwards
			op.Value = max(op.Value, choose(op.Signed, int64(-1)<<(op.Width-1), 0))
		}
		r.arg("overflow", [...]string{"wrap", "sat", "fail"}[op.Overflow], choose(set, "set", "incrby"), field, op.Offset, op.Value)
		r.args[0], r.writes = "bitfield", true
	}
	return values(r, redis.NewSliceCmd, maybe[int64])
}
