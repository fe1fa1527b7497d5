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
local limit, span, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local n = redis.call('llen', KEYS[1])
local function timeAt(i) return toTime(redis.call('lindex', KEYS[1], i), 0) end
local stale, live = 0, n
while stale < live do
	local middle = math.floor((stale + live) / 2)
	if timeAt(middle) + span > now then live = middle else stale = middle + 1 end
end
local last = n > 0 and timeAt(-1) or now
if n - stale + cost > limit then
	local wait = timeAt(n + cost - limit - 1) + span - now
	if redis.call('pexpiretime', KEYS[1]) ~= math.floor((last + span) / 1000) then expireAt(last + span) end
	return {0, n - stale, wait}
end
last = math.max(now, last)
for _ = 1, cost do redis.call('rpush', KEYS[1], digits(last)) end
redis.call('ltrim', KEYS[1], stale, -1)
expireAt(last + span)
return {1, n - stale + cost, 0}`)

var leakyBucket = writeScript(rateLimit + `
local burst, step, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local old = redis.call('get', KEYS[1]) or '0'
local emptyAt, oldStep = old:match('^(.-) (.*)$')
emptyAt, oldStep = toTime(emptyAt or old, -2^63), toTime(oldStep or ARGV[2], 1)
local level = math.max(emptyAt - now, 0)
if oldStep ~= step then level = math.floor(level / oldStep * step) end
level = math.min(level, burst * step)
local wait = level + cost * step - burst * step
if wait <= 0 then level = level + cost * step end
local new = digits(now + level) .. ' ' .. ARGV[2]
if new ~= old then
	redis.call('set', KEYS[1], new)
	expireAt(now + level)
end
return {wait <= 0 and 1 or 0, math.ceil(level / step), math.max(wait, 0)}`)

// allowance reads whether the event is allowed, how much of limit is then used,
// and how many microseconds to wait if it is not.
func (r *request) allowance(limit int) (keyspace.Allowance, error) {
	reply, err := r.array()
	if err != nil {
		return keyspace.Allowance{}, err
	}
	return keyspace.Allowance{
		Allowed:    at[int64](reply, 0) == 1,
		Remaining:  max(limit-int(at[int64](reply, 1)), 0),
		RetryAfter: time.Duration(at[int64](reply, 2)) * time.Microsecond,
	}, nil
}

// SlidingWindow is [keyspace.Commands.SlidingWindow], on the server's clock.
func (c *Client) SlidingWindow(key string, limit int, window time.Duration) (keyspace.Allowance, error) {
	return c.SlidingWindowWith(key, limit, window, keyspace.RateOptions{})
}

// SlidingWindowWith is [keyspace.Commands.SlidingWindowWith], on the server's clock.
func (c *Client) SlidingWindowWith(key string, limit int, window time.Duration, opts keyspace.RateOptions) (keyspace.Allowance, error) {
	return c.eval(slidingWindow, key).arg(limit, roundUp(window, time.Microsecond), max(opts.Cost, 1)).
		check1(dry.SlidingWindowWith(key, limit, window, opts)).allowance(limit)
}

// LeakyBucket is [keyspace.Commands.LeakyBucket], on the server's clock.
func (c *Client) LeakyBucket(key string, burst int, interval time.Duration) (keyspace.Allowance, error) {
	return c.LeakyBucketWith(key, burst, interval, keyspace.RateOptions{})
}

// LeakyBucketWith is [keyspace.Commands.LeakyBucketWith], on the server's clock.
func (c *Client) LeakyBucketWith(key string, burst int, interval time.Duration, opts keyspace.RateOptions) (keyspace.Allowance, error) {
	return c.eval(leakyBucket, key).arg(burst, roundUp(interval, time.Microsecond), max(opts.Cost, 1)).
		check1(dry.LeakyBucketWith(key, burst, interval, opts)).allowance(burst)
}
