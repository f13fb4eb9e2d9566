-- The moment that a backup shows: the length of each active log and of those named, and what is between partitions.
local lengths, active, messages, alive_at = {}, {}, {}, {}
local function measure(log)
  local key = 'gavel:log:' .. log
  lengths[#lengths + 1] = { log, has_type(key, 'list') and redis.call('LLEN', key) or 0 }
end

for _, log in ipairs(ARGV) do measure(log) end
for partition = 0, redis.call('HGET', FORMAT, 'partitions') - 1 do
  local logs = redis.call('SMEMBERS', 'gavel:active:' .. partition)
  for _, log in ipairs(logs) do measure(log) end
  active[partition + 1] = logs
  messages[partition + 1] = redis.call('LRANGE', inbox(partition), 0, -1)

  local owner = redis.call('HGET', OWNERS, partition)
  alive_at[partition + 1] = owner and redis.call('HGET', ALIVE_AT, owner) or redis.call('HGET', VACATED, partition)
end

local epoch = hget(COUNTERS, 'last_epoch') or hget(COUNTERS, 'epoch') or 0 -- the second in format 1
local undelivered = redis.call('LRANGE', UNDELIVERED, 0, -1)
return { hget(COUNTERS, 'time') or 0, epoch, lengths, active, messages, alive_at, undelivered, redis.call('HGETALL', ARCHIVES) }
