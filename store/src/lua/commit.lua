-- A failed script keeps its earlier writes, so every check comes before the first write.
local epoch, number, life = ARGV[1], tonumber(ARGV[2]), ARGV[3]
local last = tonumber(redis.call('HGET', BEATS, epoch))
if not last or number > last + 1 then return false end -- expelled, or Redis has lost commits
if number <= last then return {} end                   -- saved before; only the reply was lost

redis.call('HSET', BEATS, epoch, ARGV[2])
redis.call('HSET', LIVES, epoch, life)

local at = 4
local function each(width, step)
  local count = tonumber(ARGV[at])
  for i = at + 1, at + count * width, width do step(unpack(ARGV, i, i + width - 1)) end
  at = at + count * width + 1
end

each(2, function(log, block) redis.call('RPUSH', log, block) end)

-- Plain commands, each after its length.
local commands = tonumber(ARGV[at])
at = at + 1
for _ = 1, commands do
  local length = tonumber(ARGV[at])
  redis.call(unpack(ARGV, at + 1, at + length))
  at = at + length + 1
end

each(1, function(sale) redis.call('ZADD', 'gavel:sales', redis.call('HINCRBY', COUNTERS, 'sales', 1), sale) end)

each(2, function(partition, count)
  redis.call('LTRIM', inbox(partition), count, -1)
  redis.call('HINCRBY', CONSUMED, partition, count)
  if redis.call('EXISTS', inbox(partition)) == 0 then redis.call('SREM', INBOXES, partition) end
end)

each(2, post)

each(1, function(job)
  redis.call('SREM', TAKEN, job)
  redis.call('HDEL', ORPHANED, job)
end)

-- Offers are taken in order until the list is at its bound.
local bound, accepted = tonumber(ARGV[at]), {}
local queues = tonumber(ARGV[at + 1])
at = at + 2
for index = 1, queues do
  local name, full = ARGV[at], false
  at, accepted[index] = at + 1, 0
  each(1, function(entry)
    local is_new = redis.call('SISMEMBER', TAKEN, job_id(entry)) == 0
    full = full or (is_new and redis.call('LLEN', queue(name)) >= bound)
    if full then return end
    if is_new then
      redis.call('SADD', TAKEN, job_id(entry))
      redis.call('RPUSH', queue(name), entry)
    end
    accepted[index] = accepted[index] + 1
  end)
end

each(2, function(other, beats)
  if redis.call('HGET', BEATS, other) == beats then expel(other) end
end)

each(1, function(partition) vacate(partition, life) end)

each(1, function(partition)
  if redis.call('HSETNX', OWNERS, partition, epoch) == 1 then
    redis.call('HDEL', HEIRS, partition)
  elseif redis.call('HGET', OWNERS, partition) ~= epoch then
    redis.call('HSET', HEIRS, partition, epoch)
  end
  roster_changed()
end)

if ARGV[at] == '1' and redis.call('HSETNX', LEAVING, epoch, 1) == 1 then roster_changed() end
return accepted
