-- The reads of a transaction. Each gives an array of strings, in an order that
-- depends only on what the key holds.
local maxElements = tonumber(nextArg())

local function digits(n) return string.format('%.0f', n) end
local function digest(texts) return redis.sha1hex(cmsgpack.pack(texts)) end

local function measure(key)
	local kind = redis.call('type', key).ok
	return kind, counters[kind] and redis.call(counters[kind], key) or 0
end

local function bytesOf(texts)
	local bytes = 0
	for _, text in ipairs(texts) do bytes = bytes + #text end
	return bytes
end

-- fieldDeadline is -1 if there is none, as always on a server that has none.
local function fieldDeadline(key, name)
	local reply = redis.pcall('hpexpiretime', key, 'fields', 1, name)
	if reply.err and not string.find(reply.err, 'nknown', 1, true) then error(reply) end
	return math.min(reply[1] or -1, 2^46 - 1)
end

-- named gives three strings for each of names that exists: the name, the value
-- or score, and the deadline.
local function named(key, kind, names)
	local texts = {}
	for _, name in ipairs(names) do
		local value
		if kind == 'set' then
			value = redis.call('sismember', key, name) == 1 and ''
		else
			value = redis.call(kind == 'hash' and 'hget' or 'zscore', key, name)
		end
		if value then
			local n = #texts
			texts[n + 1], texts[n + 2], texts[n + 3] = name, value, kind == 'hash' and digits(fieldDeadline(key, name)) or ''
		end
	end
	return texts
end

-- scored gives the same for the members that ZRANGE selects.
local function scored(key, ...)
	return named(key, 'zset', redis.call('zrange', key, ...))
end

local function whole(key, kind)
	if kind == 'string' then return {redis.call('get', key)} end
	if kind == 'list' then return redis.call('lrange', key, 0, -1) end
	if kind == 'zset' then return scored(key, 0, -1) end
	local names = redis.call(kind == 'hash' and 'hkeys' or 'smembers', key)
	table.sort(names)
	return named(key, kind, names)
end

-- precedes compares bytes, which Lua's own operator may not.
local function precedes(a, b)
	for i = 1, math.min(#a, #b) do
		local x, y = string.byte(a, i), string.byte(b, i)
		if x ~= y then return x < y end
	end
	return #a < #b
end

local readers = {
	outline = function(key)
		local kind, n = measure(key)
		-- As a float, a later deadline would round to 2^63.
		return {kind, digits(n), digits(math.min(redis.call('pexpiretime', key), 2^63 - 1024))}
	end,
	-- small is a small key whole, the two ends of a long list, or else nothing.
	small = function(key, args)
		local kind, n = measure(key)
		local elements, bytes, run = tonumber(args[1]), tonumber(args[2]), tonumber(args[3])
		local texts = {}
		if counters[kind] and kind ~= 'stream' and n <= (kind == 'string' and bytes or elements) then
			texts = whole(key, kind)
		elseif kind == 'list' and elements > 0 then
			texts = redis.call('lrange', key, 0, run - 1)
			for i, item in ipairs(redis.call('lrange', key, -run, -1)) do texts[run + i] = item end
		end
		return bytesOf(texts) <= bytes and texts or {}
	end,
	whole = function(key)
		local kind, n = measure(key)
		if kind ~= 'string' and n > maxElements then error('too many elements') end
		return whole(key, kind)
	end,
	named = function(key, args) return named(key, redis.call('type', key).ok, args) end,
	scored = function(key, args) return scored(key, unpack(args)) end,
	-- before counts the members that sort before a score and a member.
	before = function(key, args)
		local low, high = redis.call('zcount', key, '-inf', '(' .. args[1]), redis.call('zcount', key, '-inf', args[1])
		while low < high do
			local middle = math.floor((low + high) / 2)
			if precedes(redis.call('zrange', key, middle, middle)[1], args[2]) then low = middle + 1 else high = middle end
		end
		return {digits(low)}
	end,
}

local function read(step)
	if readers[step.verb] then return readers[step.verb](step.key, step) end
	local reply = redis.call(step.verb, step.key, unpack(step))
	return type(reply) == 'table' and reply or {type(reply) == 'number' and digits(reply) or reply}
end

-- changedKey repeats the earlier reads, and returns the index of a key that no
-- longer gives the same.
local function changedKey()
	local steps, digests = nextSteps(), nextArg()
	for i, step in ipairs(steps) do
		if digest(read(step)) ~= string.sub(digests, 40 * i - 39, 40 * i) then return step.index end
	end
end
