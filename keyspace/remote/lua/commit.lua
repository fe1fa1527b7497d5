-- Performs a transaction's writes, if its reads still give the same.
local changed = changedKey()
if changed then return {'conflict', changed} end
local grows, returns = nextArg() == '1', nextArg() == '1'
return perform(nextSteps(), grows, returns)
