-- XDELEX, XACKDEL and trimming under a policy, for a server that lacks them. The
-- arguments are a verb, the policy, and then those of the verb.
local key, verb, policy = KEYS[1], nextArg(), nextArg()

local function before(a, b)
	local function padded(id) return (string.gsub(id, '%d+', function(n) return string.rep('0', 20 - #n) .. n end)) end
	return padded(a) < padded(b)
end

local groups = {}
if redis.call('exists', key) == 1 then
	for i, flat in ipairs(redis.call('xinfo', 'groups', key)) do
		groups[i] = {}
		for j = 1, #flat, 2 do groups[i][flat[j]] = flat[j + 1] end
	end
end

local function unread(id)
	for _, g in ipairs(groups) do
		if before(g['last-delivered-id'], id) then return true end
	end
end

-- release reports whether the policy lets an entry go.
local function release(id)
	for _, g in ipairs(groups) do
		if policy == 'delref' then redis.call('xack', key, g.name, id) end
		if policy == 'acked' and #redis.call('xpending', key, g.name, id, id, 1) > 0 then return false end
	end
	return policy ~= 'acked' or not unread(id)
end

if verb == 'xdelex' or verb == 'xackdel' then
	local group, outcomes = verb == 'xackdel' and nextArg(), {}
	for id in nextArg do
		local outcome = -1
		if not group or redis.call('xack', key, group, id) == 1 then
			outcome = not release(id) and 2 or (redis.call('xdel', key, id) == 1 or group) and 1 or -1
		end
		outcomes[#outcomes + 1] = outcome
	end
	return outcomes
end

local maxLen, last, limit = tonumber(nextArg()), nextArg(), tonumber(nextArg())
local added = verb == 'xadd' and redis.call('xadd', key, unpack(ARGV, cursor + 1))
local length = redis.call('xlen', key)
local removed, fromFront, from = 0, true, '-'
limit = math.min(limit, length - maxLen)
while removed < limit and from do
	local entries = redis.call('xrange', key, from, last, 'count', 100)
	from = #entries == 100 and entries[100][1] ~= last and '(' .. entries[100][1]
	for _, entry in ipairs(entries) do
		if removed == limit or policy == 'acked' and unread(entry[1]) then
			from = false
			break
		elseif not release(entry[1]) then
			if fromFront then redis.call('xtrim', key, 'maxlen', length - removed) end
			fromFront = false
		else
			removed = removed + 1
			if not fromFront then redis.call('xdel', key, entry[1]) end
		end
	end
end
if fromFront then redis.call('xtrim', key, 'maxlen', length - removed) end
if verb == 'xadd' then return added end
return removed
