-- The arguments of a script that runs a program: see program.go.
local cursor = 0
local function nextArg()
	cursor = cursor + 1
	return ARGV[cursor]
end

-- nextSteps reads a count, and that many steps. A step is an array of its
-- arguments, with a verb, a key, and the key's index.
local function nextSteps()
	local steps = {}
	for i = 1, tonumber(nextArg()) do
		local verb, index, n = nextArg(), tonumber(nextArg()), tonumber(nextArg())
		local step = {verb = verb, index = index, key = KEYS[index] or nextArg()}
		for j = 1, n do step[j] = ARGV[cursor + j] end
		steps[i], cursor = step, cursor + n
	end
	return steps
end

local counters = {string = 'strlen', hash = 'hlen', list = 'llen', set = 'scard', zset = 'zcard', stream = 'xlen'}
