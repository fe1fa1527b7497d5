-- Replies with a failure and the index of its key. Or else with '', the time in
-- Unix microseconds, and the digest and the result of each read. It leaves out
-- the guessed reads from the first that fails.
local changed = changedKey()
if changed then return {'conflict', changed} end

local time = redis.call('time')
local bytes, reply = tonumber(nextArg()), {'', time[1] * 1e6 + time[2]}
local function add(texts)
	if texts.tooLarge then return false end
	bytes = bytes - bytesOf(texts)
	if bytes >= 0 then reply[#reply + 1] = {digest(texts), texts} end
	return bytes >= 0
end

-- Small keys come unasked, so many of them must not use up the limits. A string
-- too short to be fetched in pages always comes.
local unasked = 2^19
for _, step in ipairs(nextSteps()) do
	if step.verb == 'small' and unasked < 0 then step[1], step[2] = 0, 2048 end
	local texts = read(step)
	unasked = unasked - bytesOf(texts) - 16 * #texts
	if not add(texts) then return {'toolarge', step.index} end
end
for _, guess in ipairs(nextSteps()) do
	local ok, texts = pcall(read, guess)
	if not ok or not add(texts) then break end
end
return reply
