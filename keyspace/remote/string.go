package remote

import (
	"errors"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// Get is [keyspace.Commands.Get].
func (c *Client) Get(key string) (val string, ok bool, err error) { return c.read("get", key).text() }

// Set is [keyspace.Commands.Set].
func (c *Client) Set(key, val string, ttl time.Duration) error {
	return c.write("set", key).arg(val).expiry(ttl, time.Time{}).check(dry.Set(key, val, ttl)).done()
}

// SetNX is [keyspace.Commands.SetNX].
func (c *Client) SetNX(key, val string, ttl time.Duration) (bool, error) {
	r, err := c.SetWith(key, val, keyspace.SetOptions{NX: true, TTL: ttl})
	return r.Written, err
}

// GetSet is [keyspace.Commands.GetSet].
func (c *Client) GetSet(key, val string) (old string, ok bool, err error) {
	return c.write("set", key).arg(val, "get").text()
}

// SetWith is [keyspace.Commands.SetWith]. With a condition that the server lacks,
// it runs as a [Client.Update].
func (c *Client) SetWith(key, val string, opts keyspace.SetOptions) (keyspace.SetResult, error) {
	compared := keyspace.DelExOptions{IfEqual: opts.IfEqual, IfNotEqual: opts.IfNotEqual, IfDigest: opts.IfDigest, IfNotDigest: opts.IfNotDigest}
	r := c.write("set", key).arg(val).argIf(opts.NX, "nx").argIf(opts.XX, "xx").comparison(compared)
	old, ok, err := r.expiry(opts.TTL, opts.Deadline).argIf(opts.KeepTTL, "keepttl").argIf(opts.Get, "get").
		check1(dry.SetWith(key, val, opts)).text()
	if compared != (keyspace.DelExOptions{}) && errors.Is(err, errors.ErrUnsupported) {
		return emulate(c.Update, r.keys, func(tx *keyspace.Tx) (keyspace.SetResult, error) { return tx.SetWith(key, val, opts) })
	}
	if err != nil || !opts.Get {
		return keyspace.SetResult{Written: ok}, err
	}
	// The reply is the old string, which tells whether the condition held.
	refused := opts.NX && ok || opts.XX && !ok || !holds(compared, old, ok)
	return keyspace.SetResult{Written: !refused, Old: keyspace.Maybe[string]{Value: old, OK: ok}}, nil
}

// GetDel is [keyspace.Commands.GetDel].
func (c *Client) GetDel(key string) (val string, ok bool, err error) {
	return c.write("getdel", key).text()
}

// GetEx is [keyspace.Commands.GetEx].
func (c *Client) GetEx(key string, ttl time.Duration) (val string, ok bool, err error) {
	return c.write("getex", key).expiry(ttl, time.Time{}).check2(dry.GetEx(key, ttl)).text()
}

// GetExWith is [keyspace.Commands.GetExWith].
func (c *Client) GetExWith(key string, opts keyspace.GetExOptions) (val string, ok bool, err error) {
	return c.write("getex", key).expiry(opts.TTL, opts.Deadline).argIf(opts.Persist, "persist").
		check2(dry.GetExWith(key, opts)).text()
}

// ifEqual runs the command in ARGV[2] and on, if the key holds ARGV[1].
var ifEqual = writeScript(`
if redis.call('get', KEYS[1]) ~= ARGV[1] then return 0 end
return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))`)

// DelIfEqual is [keyspace.Commands.DelIfEqual].
func (c *Client) DelIfEqual(key, val string) (bool, error) {
	return c.eval(ifEqual, key).arg(val, "del").bool()
}

// ExpireIfEqual is [keyspace.Commands.ExpireIfEqual].
func (c *Client) ExpireIfEqual(key, val string, ttl time.Duration) (bool, error) {
	return c.eval(ifEqual, key).arg(val, "pexpire", roundUp(ttl, time.Millisecond)).
		check1(dry.ExpireIfEqual(key, val, ttl)).bool()
}

// MGet is [keyspace.Commands.MGet].
func (c *Client) MGet(keys ...string) ([]keyspace.Maybe[string], error) {
	return c.read("mget", keys...).needs(len(keys), "ping").maybeTexts()
}

// MSet is [keyspace.Commands.MSet].
func (c *Client) MSet(pairs ...keyspace.KeyValue) error {
	return c.write("mset").keyValues(pairs).done()
}

// MSetNX is [keyspace.Commands.MSetNX].
func (c *Client) MSetNX(pairs ...keyspace.KeyValue) (bool, error) {
	written, err := c.write("msetnx").keyValues(pairs).bool()
	return written || len(pairs) == 0 && err == nil, err
}

// MSetEx is [keyspace.Commands.MSetEx].
func (c *Client) MSetEx(ttl time.Duration, pairs ...keyspace.KeyValue) error {
	if err := refusal(dry.MSetEx(ttl, pairs...)); err != nil {
		return err
	}
	_, err := c.MSetExWith(keyspace.MSetExOptions{TTL: ttl}, pairs...)
	return err
}

// MSetExWith is [keyspace.Commands.MSetExWith]. On a server that lacks the
// command, it runs as a [Client.Update].
func (c *Client) MSetExWith(opts keyspace.MSetExOptions, pairs ...keyspace.KeyValue) (bool, error) {
	r := c.write("msetex").arg(len(pairs)).keyValues(pairs).argIf(opts.NX, "nx").argIf(opts.XX, "xx").
		expiry(opts.TTL, opts.Deadline).argIf(opts.KeepTTL, "keepttl").check1(dry.MSetExWith(opts, pairs...))
	if written, err := r.bool(); !errors.Is(err, errors.ErrUnsupported) {
		return written || len(pairs) == 0 && err == nil, err
	}
	return emulate(c.Update, r.keys, func(tx *keyspace.Tx) (bool, error) { return tx.MSetExWith(opts, pairs...) })
}

func (r *request) keyValues(pairs []keyspace.KeyValue) *request {
	for _, pair := range pairs {
		r.key(pair.Key).arg(pair.Value)
	}
	return r.needs(len(pairs), "ping")
}

// StrLen is [keyspace.Commands.StrLen].
func (c *Client) StrLen(key string) (int, error) { return c.read("strlen", key).int() }

// unlessBeforeStart runs a command on a range whose stop is ARGV[1], in units of
// 1/ARGV[2] byte. If that lies before the string it replies nil, where a server
// would select the first byte.
var unlessBeforeStart = readScript(`
local length = redis.call('strlen', KEYS[1]) * ARGV[2]
if length > 0 and length + ARGV[1] < 0 then return false end
return redis.call(ARGV[3], KEYS[1], unpack(ARGV, 4))`)

// readRange starts a command on a range of a string that ends at stop.
func (c *Client) readRange(name, key string, stop int64, inBits bool) *request {
	if stop >= -1 {
		return c.read(name, key)
	}
	return c.eval(unlessBeforeStart, key).arg(stop, choose(inBits, 8, 1), name)
}

// GetRange is [keyspace.Commands.GetRange].
func (c *Client) GetRange(key string, start, stop int) (string, error) {
	part, _, err := c.readRange("getrange", key, int64(stop), false).arg(start, stop).text()
	return part, err
}

// Append is [keyspace.Commands.Append].
func (c *Client) Append(key, val string) (length int, err error) {
	return c.write("append", key).arg(val).int()
}

// SetRange is [keyspace.Commands.SetRange].
func (c *Client) SetRange(key string, offset int, val string) (length int, err error) {
	return c.write("setrange", key).arg(offset, val).check1(dry.SetRange(key, offset, val)).int()
}
