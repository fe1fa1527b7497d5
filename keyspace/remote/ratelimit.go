package remote

import (
	"time"

	"github.com/cinnabar/cinnabar/keyspace"
)

// clock starts a script with now, the server's time in Unix microseconds, and
// digits, which writes an integer as a DB does.
const clock = `
local time = redis.call('time')
local now = time[1] * 1e6 + time[2]
local function digits(n) return string.format('%.0f', n) end`

// rateLimit starts a script whose reply [request.allowance] reads. The keys
// have the same contents as in a DB.
const rateLimit = clock + `
local function toTime(text, least)
	local t = (text == '0' or text:match('^%-?[1-9]%d*$')) and tonumber(text)
	if not t or t < least or t > 2^53 then error({err = 'ERR value is not an integer'}) end
	return t
end
local function expireAt(t) -- a deadline in this millisecond would delete the key
	redis.call('pexpireat', KEYS[1], digits(math.floor(math.max(t, now + 1000) / 1000)))
end`

var slidingWindow = writeScript(rateLimit + `
local limit, span, n = tonumber(ARGV[1]), tonumber(ARGV[2]), redis.call('llen', KEYS[1])
local function timeAt(i) return toTime(redis.call('lindex', KEYS[1], i), 0) end
local stale, live = 0, n
while stale < live do
	local middle = math.floor((stale + live) / 2)
	if timeAt(middle) + span > now then live = middle else stale = middle + 1 end
end
if n - stale >= limit then return {0, 0, timeAt(n - limit) + span - now} end
local latest = n > 0 and math.max(now, timeAt(-1)) or now
redis.call('rpush', KEYS[1], digits(latest))
redis.call('ltrim', KEYS[1], stale, -1)
expireAt(latest + span)
return {1, n - stale + 1, 0}`)

var leakyBucket = writeScript(rateLimit + `
local burst, step = tonumber(ARGV[1]), tonumber(ARGV[2])
local emptyAt = math.max(toTime(redis.call('get', KEYS[1]) or '0', -2^63), now) + step
local room = now + burst * step - emptyAt
if room < 0 then return {0, 0, -room} end
redis.call('set', KEYS[1], digits(emptyAt))
expireAt(emptyAt)
return {1, burst - math.floor(room / step), 0}`)

// allowance reads whether the event is allowed, how much of limit is then used,
// and how many microseconds to wait if it is not.
func (r *request) allowance(limit int) (keyspace.Allowance, error) {
	reply, err := r.array()
	if at[int64](reply, 0) == 0 {
		return keyspace.Allowance{RetryAfter: time.Duration(at[int64](reply, 2)) * time.Microsecond}, err
	}
	return keyspace.Allowance{Allowed: true, Remaining: limit - int(at[int64](reply, 1))}, nil
}

// SlidingWindow is [keyspace.Commands.SlidingWindow], on the server's clock.
func (c *Client) SlidingWindow(key string, limit int, window time.Duration) (keyspace.Allowance, error) {
	return c.eval(slidingWindow, key).arg(limit, roundUp(window, time.Microsecond)).
		check1(dry.SlidingWindow(key, limit, window)).allowance(limit)
}

// LeakyBucket is [keyspace.Commands.LeakyBucket], on the server's clock.
func (c *Client) LeakyBucket(key string, burst int, interval time.Duration) (keyspace.Allowance, error) {
	return c.eval(leakyBucket, key).arg(burst, roundUp(interval, time.Microsecond)).
		check1(dry.LeakyBucket(key, burst, interval)).allowance(burst)
}
