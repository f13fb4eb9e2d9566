-- The moment that a backup shows: the length of each active log and of those named, and what is between partitions.
local lengths, active, messages, lives = {}, {}, {}, {}
local function measure(log) lengths[#lengths + 1] = { log, redis.call('LLEN', 'gavel:log:' .. log) } end

for _, log in ipairs(ARGV) do measure(log) end
for partition = 0, redis.call('HGET', 'gavel:format', 'partitions') - 1 do
  local logs = redis.call('SMEMBERS', 'gavel:active:' .. partition)
  for _, log in ipairs(logs) do measure(log) end
  active[partition + 1] = logs
  messages[partition + 1] = redis.call('LRANGE', inbox(partition), 0, -1)

  local owner = redis.call('HGET', OWNERS, partition)
  lives[partition + 1] = owner and redis.call('HGET', LIVES, owner) or redis.call('HGET', VACATED, partition)
end

local epoch = redis.call('HGET', COUNTERS, 'epoch') or 0
local undelivered = redis.call('LRANGE', 'gavel:undelivered', 0, -1)
return { now_ms(), epoch, lengths, active, messages, lives, undelivered, redis.call('HGETALL', 'gavel:archives') }
