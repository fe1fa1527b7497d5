package remote

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
	"github.com/cinnabar/cinnabar/keyspace/internal/engine"
	"github.com/cinnabar/cinnabar/keyspace/internal/seal"
)

// The most that a transaction's keys may hold together, before it or after.
const (
	maxTxElements = 100_000
	maxTxBytes    = 16 << 20
)

var errTxTooLarge = txTooLarge{}

// txTooLarge is an ErrTooLarge with a message of its own.
type txTooLarge struct{}

func (txTooLarge) Unwrap() error { return keyspace.ErrTooLarge }
func (txTooLarge) Error() string {
	return fmt.Sprintf("the keys of a remote transaction hold over %d elements or %d MiB", maxTxElements, maxTxBytes>>20)
}

// Update is [keyspace.DB.Update]. It watches keys, downloads them, runs fn on
// the copy, and rewrites the keys that changed in one MULTI. If another client
// changes one first, it starts again, until the context ends. So fn may run many
// times, each on the keys as they were at one instant.
//
// fn runs on the server's clock. Keys that together hold
// over 100,000 elements or 16 MiB, before fn or after, give [keyspace.ErrTooLarge].
//
// Cost: three round trips, and O(n) for all that the keys hold.
func (c *Client) Update(keys []string, fn func(tx *keyspace.Tx) error) error {
	keys = distinct(keys)
	if err := c.read("watch", keys...).check(dry.Update(keys, fn)).ready(); err != nil {
		return err
	}
	if len(keys) == 0 {
		_, err := rehearse(newScratch(), keys, fn)
		return err
	}
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 20*time.Millisecond) {
		if conflict, err := c.attempt(keys, fn); !conflict {
			return err
		}
		sleep(c.ctx, rand.N(pause))
		if err := c.usable(); err != nil {
			return err
		}
	}
}

// View is [keyspace.DB.View] on a download of keys, within the limits of
// [Client.Update].
//
// Cost: one round trip, and O(n) for all that the keys hold.
func (c *Client) View(keys []string, fn func(tx *keyspace.Tx) error) error {
	if err := refusal(dry.View(keys, fn)); err != nil {
		return err
	}
	db, err := c.download(distinct(keys))
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(keys, fn)
}

// emulate runs in a transaction a command that the server cannot run as a DB does.
func emulate[R any](transact func([]string, func(*keyspace.Tx) error) error, keys []string, command func(tx *keyspace.Tx) (R, error)) (R, error) {
	var result, zero R
	err := transact(keys, func(tx *keyspace.Tx) (err error) {
		result, err = command(tx)
		return err
	})
	return choose(err == nil, result, zero), err
}

func distinct(keys []string) []string { return slices.Compact(slices.Sorted(slices.Values(keys))) }

// attempt tries a transaction once.
func (c *Client) attempt(keys []string, fn func(*keyspace.Tx) error) (conflict bool, err error) {
	var refused error // fn's error goes round watching, which must not take it for the server's
	err = c.watching(keys, func(w watch) error {
		db, err := w.download(keys)
		if err != nil {
			return err
		}
		var changes map[string]content
		if changes, refused = rehearse(db, keys, fn); refused != nil || len(changes) == 0 {
			return nil
		}
		committed, err := w.exec(func(multi *Client) error {
			for key, changed := range changes {
				if err := changed.writeTo(multi, key); err != nil {
					return err
				}
			}
			return nil
		})
		conflict = !committed && err == nil
		return err
	})
	return conflict, cmp.Or(err, refused)
}

// rehearse runs fn on db, a download of keys, and returns those that it changed.
func rehearse(db *keyspace.DB, keys []string, fn func(*keyspace.Tx) error) (changes map[string]content, err error) {
	defer db.Close()
	// The clock stands still in here, so an expiry is not taken for a change.
	err = db.Update(keys, func(tx *keyspace.Tx) error {
		before, err := contents(tx, keys)
		if err == nil {
			err = fn(tx)
		}
		if err == nil {
			changes, err = contents(tx, keys)
		}
		maps.DeleteFunc(changes, func(key string, after content) bool { return reflect.DeepEqual(before[key], after) })
		return err
	})
	return changes, err
}

// contents reads keys, within the limits.
func contents(tx *keyspace.Tx, keys []string) (map[string]content, error) {
	all := make(map[string]content, len(keys))
	var elements, bytes int
	for _, key := range keys {
		var c content
		t, err := tx.Type(key)
		if err == nil {
			c.deadline, _, err = tx.ExpireTime(key)
		}
		if err != nil {
			return nil, err
		}
		for part, err := range chunks(tx, key, t) {
			n, size := part.size()
			if elements, bytes = elements+n, bytes+size; elements > maxTxElements || bytes > maxTxBytes {
				err = engine.KeyError(key, errTxTooLarge)
			}
			if err != nil {
				return nil, err
			}
			c.chunks = append(c.chunks, part)
		}
		all[key] = c
	}
	return all, nil
}

// dump replies with {type, deadline, elements, deadlines of fields} for each key,
// and then its time in Unix microseconds, unless they hold over ARGV[1] elements or ARGV[2] bytes.
var dump = readScript(clock + `
local types = {
	hash = {'hlen', 'hgetall'}, list = {'llen', 'lrange', 0, -1},
	set = {'scard', 'smembers'}, zset = {'zcard', 'zrange', 0, -1, 'withscores'},
}
local elements, bytes, reply = tonumber(ARGV[1]), tonumber(ARGV[2]), {}
for i, key in ipairs(KEYS) do
	local name, flat, deadlines = redis.call('type', key).ok, {}, {}
	local how = types[name]
	if how then
		elements = elements - redis.call(how[1], key)
		if elements >= 0 then flat = redis.call(how[2], key, unpack(how, 3)) end
	elseif name == 'string' then
		if redis.call('strlen', key) > bytes then bytes = -1 else flat = {redis.call('get', key)} end
	elseif name ~= 'none' then
		return redis.error_reply('OTHERTYPE ' .. name)
	end
	for j = 1, #flat, name == 'zset' and 2 or 1 do bytes = bytes - #flat[j] end
	if elements < 0 or bytes < 0 then return redis.error_reply('TOOLARGE transaction') end
	for j = 1, name == 'hash' and #flat or 0, 2 do
		deadlines[#deadlines + 1] = redis.call('hpexpiretime', key, 'fields', 1, flat[j])[1]
	end
	-- As a float, a later deadline would round to 2^63.
	reply[i] = {name, math.min(redis.call('pexpiretime', key), 2^63 - 1024), flat, deadlines}
end
reply[#KEYS + 1] = now
return reply`)

// download returns a DB with keys as they were at one instant.
func (c *Client) download(keys []string) (*keyspace.DB, error) {
	reply, err := c.eval(dump, keys...).arg(maxTxElements, maxTxBytes).needs(len(keys), "ping").array()
	if err != nil {
		return nil, err
	}
	db := newScratch()
	if len(keys) > 0 {
		seal.EngineOf(db).SetClock(time.UnixMicro(at[int64](reply, len(keys))))
	}
	for i, key := range keys {
		if err := toContent(at[[]any](reply, i)).writeTo(db, key); err != nil {
			db.Close()
			return nil, err
		}
	}
	return db, nil
}

// toContent reads what dump says of one key.
func toContent(reply []any) content {
	t, _ := typeNamed(at[string](reply, 0)) // dump refuses the others
	c, flat := chunk{of: t}, convert(at[[]any](reply, 2), as[string])
	switch t {
	case keyspace.TypeString:
		c.text = strings.Join(flat, "")
	case keyspace.TypeHash:
		c.fields = byDeadline(pairs(flat, toField), convert(convert(at[[]any](reply, 3), as[int64]), toDeadline))
	case keyspace.TypeZSet:
		c.members = toMembers(flat)
	default:
		c.items = flat
	}
	return content{chunks: []chunk{c}, deadline: toDeadline(at[int64](reply, 1)).Deadline}
}

func newScratch() *keyspace.DB {
	db, _ := keyspace.New(keyspace.Options{}) // these options are valid
	return db
}
