local absentKey = nextArg() -- in the same slot as the others, or empty if there are no slots

-- A server cannot roll back, so whatever could stop the writes halfway is looked
-- for before the first. grows says whether they add more than they remove, and
-- returns whether one of them comes after its key has been deleted.
local function perform(writes, grows, returns)
	if full and grows then return redis.error_reply('OOM the writes need more memory') end
	for _, w in ipairs(writes) do
		local known, allowed = pcall(redis.acl_check_cmd, w.verb, w.key, unpack(w))
		if not known then
			return redis.error_reply('ERR unknown command ' .. w.verb)
		elseif not allowed then
			return redis.error_reply('NOPERM this user may not run ' .. w.verb .. ' on one of the keys')
		end
	end
	-- While a slot moves out, a missing key counts as moved, even in mid-script.
	if returns and absentKey ~= '' then
		local probe = redis.pcall('exists', absentKey)
		if type(probe) == 'table' and string.find(probe.err, 'non local key', 1, true) then
			return redis.error_reply('TRYAGAIN the slot is moving')
		end
	end
	for _, w in ipairs(writes) do redis.call(w.verb, w.key, unpack(w)) end
	return {}
end
