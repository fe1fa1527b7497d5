-- What a transaction reads of a stream, as records that stream_state.go takes apart.
local function record(flat)
	local fields = {}
	for i = 1, #flat, 2 do fields[flat[i]] = flat[i + 1] end
	return fields
end

local function emit(texts, ...)
	for _, part in ipairs({...}) do texts[#texts + 1] = type(part) == 'number' and digits(part) or part end
end

local function emitEntries(texts, entries)
	for _, entry in ipairs(entries) do
		if #entry[2] > 65534 then texts.tooLarge = true end -- for a DB
		emit(texts, 'entry', entry[1], #entry[2])
		for _, text in ipairs(entry[2]) do texts[#texts + 1] = text end
	end
end

-- Only XINFO STREAM FULL gives times that do not change as time passes.
local function emitGroups(texts, key)
	local most = 1
	for _, group in ipairs(redis.call('xinfo', 'groups', key)) do most = math.max(most, record(group).pending) end
	texts.tooLarge = most > maxElements or nil
	if texts.tooLarge then return end
	for _, flat in ipairs(record(redis.call('xinfo', 'stream', key, 'full', 'count', most)).groups) do
		local group = record(flat)
		emit(texts, 'group', group.name, group['last-delivered-id'], group['entries-read'] or -1)
		for _, row in ipairs(group.pending) do emit(texts, 'pending', unpack(row)) end
		for _, row in ipairs(group.consumers) do
			local consumer = record(row)
			emit(texts, 'consumer', consumer.name, consumer['seen-time'], consumer['active-time'])
		end
	end
end

local function emitMarks(texts, key)
	local info = record(redis.call('xinfo', 'stream', key))
	emit(texts, 'marks', info['last-generated-id'], info['max-deleted-entry-id'], info['entries-added'])
end

-- The arguments are whether to read the marks and the groups, a group, and then
-- fours: a command and its range, where xpending's is one id.
function readers.stream(key, args)
	local texts = {}
	if redis.call('type', key).ok ~= 'stream' then return texts end
	if args[1] == 'true' then emitMarks(texts, key) end
	if args[2] == 'true' then emitGroups(texts, key) end
	for i = 4, #args, 4 do
		if args[i] ~= 'xpending' then
			emitEntries(texts, redis.call(args[i], key, args[i + 1], args[i + 2], 'count', args[i + 3]))
		else
			local rows = redis.pcall('xpending', key, args[3], args[i + 1], args[i + 2], 1)
			if rows.err and not string.find(rows.err, 'NOGROUP', 1, true) then error(rows) end
			if rows[1] then emit(texts, 'group', args[3], '0-0', -1, 'pending', rows[1][1], '', 0, 0) end
		end
	end
	return texts
end

local wholeOfOthers = readers.whole
function readers.whole(key)
	local kind, n = measure(key)
	if kind ~= 'stream' or n > maxElements then return wholeOfOthers(key) end
	return readers.stream(key, {'true', 'true', '', 'xrange', '-', '+', n + 1})
end
