-- Checks the guards, rehearses the writes on a model of their keys, and then
-- performs them.
local guards, writes = nextSteps(), nextSteps()

local overhead = 16 -- bytes for an element besides its text, roughly
local growth, returns = 0, false

-- A model has a key's type, its length, and the elements that the writes have
-- changed. A string is one element, named ''. Once the key has been deleted,
-- what the server holds no longer counts.
local models = {}
local function modelOf(key)
	if not models[key] then
		local kind = redis.call('type', key).ok
		models[key] = {key = key, type = kind, n = counters[kind] and redis.call(counters[kind], key) or 0, changed = {}}
	end
	return models[key]
end

local function get(m, name)
	if m.changed[name] ~= nil then return m.changed[name] end
	if m.deleted or m.type == 'none' then return false end
	if m.type == 'string' then return redis.call('get', m.key) end
	if m.type == 'set' then return redis.call('sismember', m.key, name) == 1 and '' end
	return redis.call(m.type == 'hash' and 'hget' or 'zscore', m.key, name)
end

local function size(m, name, value)
	if not value then return 0 end
	return overhead + #name + (m.type == 'hash' and #value or 0)
end

-- put stores an element, or removes it if value is false.
local function put(m, name, value)
	local old = get(m, name)
	m.changed[name], m.n = value, m.n + (value and 1 or 0) - (old and 1 or 0)
	growth = growth + size(m, name, value) - size(m, name, old)
end

local function delete(m)
	if m.type == 'none' then return end
	growth = growth - m.n * (m.type == 'string' and 1 or overhead)
	m.type, m.n, m.changed, m.deleted, m.gone = 'none', 0, {}, true, true
end

local function setString(m, text)
	delete(m)
	m.type, m.n, m.changed, m.gone = 'string', #text, {[''] = text}, false
	growth = growth + #text
end

-- A float cannot hold an int64, so one is high * 1e9 + low, with low >= 0.
local function carry(high, low) return high + math.floor(low / 1e9), low % 1e9 end

local function fits(high, low)
	if high == 9223372036 then return low <= 854775807 end
	if high == -9223372037 then return low >= 145224192 end
	return math.abs(high) <= 9223372036
end

local function parse(text)
	if text == '0' then return 0, 0 end
	if #text > 20 then return end
	local minus, digits = string.match(text, '^(%-?)([1-9]%d*)$')
	if not digits then return end
	local sign = minus == '' and 1 or -1
	local high, low = carry(sign * (tonumber(string.sub(digits, 1, -10)) or 0), sign * tonumber(string.sub(digits, -9)))
	if fits(high, low) then return high, low end
end

-- add returns the sum of two integers as text, or else nil and a failure.
local function add(a, b)
	local high, low = parse(a or '0')
	if not high then return nil, 'notinteger' end
	local moreHigh, moreLow = parse(b)
	high, low = carry(high + moreHigh, low + moreLow)
	if not fits(high, low) then return nil, 'overflow' end
	local minus = ''
	if high < 0 then minus, high, low = '-', carry(-high, -low) end
	if high == 0 then return string.format('%s%d', minus, math.abs(low)) end
	return string.format('%s%.0f%09d', minus, high, low)
end

local function putEach(value)
	return function(m, w) for _, name in ipairs(w) do put(m, name, value) end end
end

local function push(m, w)
	m.n = m.n + #w
	for _, value in ipairs(w) do growth = growth + overhead + #value end
end

local function nothing() end

-- Each verb has the type that it needs, or 'any', and a function that returns
-- the name of its failure, if it fails.
local verbs = {
	ifexists = {'any', function(m) return m.type == 'none' and 'conflict' end},
	ifmissing = {'any', function(m) return m.type ~= 'none' and 'conflict' end},
	ifequal = {'string', function(m, g) return get(m, '') ~= g[1] and 'conflict' end},
	iffieldequal = {'hash', function(m, g) return get(m, g[1]) ~= g[2] and 'conflict' end},
	iffieldmissing = {'hash', function(m, g) return get(m, g[1]) and 'conflict' end},
	ifscore = {'zset', function(m, g) return tonumber(get(m, g[2]) or '') ~= tonumber(g[1]) and 'conflict' end},

	set = {'any', function(m, w) setString(m, w[1]) end},
	del = {'any', delete},
	pexpire = {'any', nothing},
	persist = {'any', nothing},
	incrby = {'string', function(m, w)
		local sum, failure = add(get(m, ''), w[1])
		return failure or setString(m, sum)
	end},
	hset = {'hash', function(m, w) for i = 1, #w, 2 do put(m, w[i], w[i + 1]) end end},
	hdel = {'hash', putEach(false)},
	hincrby = {'hash', function(m, w)
		local sum, failure = add(get(m, w[1]), w[2])
		return failure or put(m, w[1], sum)
	end},
	lpush = {'list', push},
	rpush = {'list', push},
	ltrim = {'list', function(m, w)
		local start, stop = tonumber(w[1]), tonumber(w[2])
		start, stop = start < 0 and math.max(start + m.n, 0) or start, stop < 0 and stop + m.n or math.min(stop, m.n - 1)
		local kept = math.max(stop - start + 1, 0)
		growth, m.n = growth - (m.n - kept) * overhead, kept
	end},
	sadd = {'set', putEach('')},
	srem = {'set', putEach(false)},
	zadd = {'zset', function(m, w) for i = 1, #w, 2 do put(m, w[i + 1], w[i]) end end},
	zrem = {'zset', putEach(false)},
	zincrby = {'zset', function(m, w)
		local sum = tonumber(get(m, w[2]) or 0) + tonumber(w[1])
		return sum ~= sum and 'nan' or put(m, w[2], sum)
	end},
}

for _, g in ipairs(guards) do
	local m, needs, run = modelOf(g.key), unpack(verbs[g.verb])
	local failure = needs ~= 'any' and m.type ~= 'none' and m.type ~= needs and 'wrongtype' or run(m, g)
	if failure then return {failure, g.index} end
end

local needed = {}
for _, w in ipairs(writes) do
	local m, needs, run = modelOf(w.key), unpack(verbs[w.verb])
	local missing, gone = m.type == 'none', m.gone
	if missing and needs ~= 'any' then m.type, m.deleted = needs, true end
	local failure = needs ~= 'any' and m.type ~= needs and 'wrongtype' or run(m, w)
	if failure then return {failure, w.index} end
	if m.n == 0 and needs ~= 'any' and needs ~= 'string' then delete(m) end
	-- A server refuses a command with no elements, and one that finds no key and
	-- leaves none does nothing.
	if (#w > 0 or needs == 'any') and not (missing and m.type == 'none') then
		needed[#needed + 1], returns = w, returns or gone
	end
end
return perform(needed, growth > 0, returns)
