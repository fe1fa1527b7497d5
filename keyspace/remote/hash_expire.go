package remote

import (
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/cinnabar/cinnabar/keyspace"
)

func toOutcome(code int64) keyspace.FieldOutcome {
	switch code {
	case -2:
		return keyspace.FieldMissing
	case 1:
		return keyspace.FieldUpdated
	case 2:
		return keyspace.FieldDeleted
	}
	return keyspace.FieldSkipped
}

func (r *request) fieldOutcomes() ([]keyspace.FieldOutcome, error) {
	return values(r, redis.NewIntSliceCmd, toOutcome)
}

// noDeadlines gives the reply of HPTTL, HPEXPIRETIME and HPERSIST on a server
// whose fields cannot expire.
var noDeadlines = readScript(`
local codes = {}
for i, name in ipairs(ARGV) do codes[i] = redis.call('hexists', KEYS[1], name) - 2 end
return codes`)

// aboutDeadlines sends r for names, and returns f of the code for each.
func aboutDeadlines[R any](r *request, names []string, f func(code int64) R) ([]R, error) {
	results, err := values(r.countedNames(names), redis.NewIntSliceCmd, f)
	if errors.Is(err, errors.ErrUnsupported) {
		return values(r.client.eval(noDeadlines, r.keys...).each(names), redis.NewIntSliceCmd, f)
	}
	return results, err
}

// HExpire is [keyspace.Commands.HExpire].
func (c *Client) HExpire(key string, ttl time.Duration, names ...string) ([]keyspace.FieldOutcome, error) {
	return c.HExpireWith(key, ttl, keyspace.ExpireOptions{}, names...)
}

// HExpireWith is [keyspace.Commands.HExpireWith].
func (c *Client) HExpireWith(key string, ttl time.Duration, opts keyspace.ExpireOptions, names ...string) ([]keyspace.FieldOutcome, error) {
	return c.write("hpexpire", key).arg(roundUp(ttl, time.Millisecond)).conditions(opts).countedNames(names).
		check1(dry.HExpireWith(key, ttl, opts)).fieldOutcomes()
}

// HExpireAt is [keyspace.Commands.HExpireAt].
func (c *Client) HExpireAt(key string, deadline time.Time, names ...string) ([]keyspace.FieldOutcome, error) {
	return c.HExpireAtWith(key, deadline, keyspace.ExpireOptions{}, names...)
}

// HExpireAtWith is [keyspace.Commands.HExpireAtWith].
func (c *Client) HExpireAtWith(key string, deadline time.Time, opts keyspace.ExpireOptions, names ...string) ([]keyspace.FieldOutcome, error) {
	return c.write("hpexpireat", key).arg(unixMillis(deadline)).conditions(opts).countedNames(names).
		check1(dry.HExpireAtWith(key, deadline, opts)).fieldOutcomes()
}

// HPersist is [keyspace.Commands.HPersist].
func (c *Client) HPersist(key string, names ...string) ([]keyspace.FieldOutcome, error) {
	return aboutDeadlines(c.write("hpersist", key), names, toOutcome)
}

// HTTL is [keyspace.Commands.HTTL].
func (c *Client) HTTL(key string, names ...string) ([]keyspace.FieldTTL, error) {
	return aboutDeadlines(c.read("hpttl", key), names, toTTL)
}

// HExpireTime is [keyspace.Commands.HExpireTime].
func (c *Client) HExpireTime(key string, names ...string) ([]keyspace.FieldDeadline, error) {
	return aboutDeadlines(c.read("hpexpiretime", key), names, toDeadline)
}

// HGetEx is [keyspace.Commands.HGetEx].
func (c *Client) HGetEx(key string, ttl time.Duration, names ...string) ([]keyspace.Maybe[string], error) {
	return c.write("hgetex", key).expiry(ttl, time.Time{}).countedNames(names).check1(dry.HGetEx(key, ttl)).maybeTexts()
}

// HGetExWith is [keyspace.Commands.HGetExWith].
func (c *Client) HGetExWith(key string, opts keyspace.GetExOptions, names ...string) ([]keyspace.Maybe[string], error) {
	values, err := c.write("hgetex", key).expiry(opts.TTL, opts.Deadline).argIf(opts.Persist, "persist").countedNames(names).
		check1(dry.HGetExWith(key, opts)).maybeTexts()
	if errors.Is(err, errors.ErrUnsupported) && opts.TTL == 0 && opts.Deadline.IsZero() {
		return emulate(c.Update, []string{key}, func(tx *keyspace.Tx) ([]keyspace.Maybe[string], error) {
			return tx.HGetExWith(key, opts, names...)
		})
	}
	return values, err
}

// HSetEx is [keyspace.Commands.HSetEx].
func (c *Client) HSetEx(key string, ttl time.Duration, fields ...keyspace.Field) error {
	return c.write("hsetex", key).expiry(ttl, time.Time{}).arg("fields", len(fields)).fields(fields).
		check(dry.HSetEx(key, ttl)).done()
}

// HSetExWith is [keyspace.Commands.HSetExWith].
func (c *Client) HSetExWith(key string, opts keyspace.HSetExOptions, fields ...keyspace.Field) (bool, error) {
	written, err := c.write("hsetex", key).argIf(opts.NX, "fnx").argIf(opts.XX, "fxx").
		expiry(opts.TTL, opts.Deadline).argIf(opts.KeepTTL, "keepttl").arg("fields", len(fields)).fields(fields).
		check1(dry.HSetExWith(key, opts)).bool()
	if errors.Is(err, errors.ErrUnsupported) && opts.TTL == 0 && opts.Deadline.IsZero() {
		return emulate(c.Update, []string{key}, func(tx *keyspace.Tx) (bool, error) { return tx.HSetExWith(key, opts, fields...) })
	}
	return written || len(fields) == 0 && err == nil, err
}
