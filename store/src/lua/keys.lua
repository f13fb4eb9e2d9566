-- Put in front of every script: the keys that scripts share, and the steps that more than one takes.

local COUNTERS = 'gavel:counters' -- epoch; roster and sales, which are versions; time, the latest that an owner saw
local NODES = 'gavel:nodes'       -- epoch -> what the process says of itself
local BEATS = 'gavel:beats'       -- epoch -> signs of life so far; for a shard, the number of its last commit
local LIVES = 'gavel:lives'       -- epoch -> the time of a shard's last sign of life
local LEAVING = 'gavel:leaving'   -- epoch -> 1
local SEEN = 'gavel:seen'         -- epoch -> the version of the sales that a gateway has applied
local OWNERS = 'gavel:owners'     -- partition -> epoch
local HEIRS = 'gavel:heirs'       -- partition -> epoch
local VACATED = 'gavel:vacated'   -- partition -> the last sign of life of the owner before
local INBOXES = 'gavel:inboxes'   -- the partitions whose inbox is not empty
local CONSUMED = 'gavel:consumed' -- partition -> messages consumed so far
local TAKEN = 'gavel:taken'       -- the jobs that are in a queue, a worker's slot or an inbox
local ORPHANED = 'gavel:orphaned' -- job -> how many workers have died holding it

local function inbox(partition) return 'gavel:inbox:' .. partition end
local function queue(name) return 'gavel:queue:' .. name end
local function slots(epoch) return 'gavel:slots:' .. epoch end
local function job_id(entry) return string.match(entry, '^%S+') end

local function now_ms()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function is_member(epoch) return redis.call('HEXISTS', NODES, epoch) == 1 end
local function roster_changed() redis.call('HINCRBY', COUNTERS, 'roster', 1) end

local function post(partition, message)
  redis.call('RPUSH', inbox(partition), message)
  redis.call('SADD', INBOXES, partition)
end

-- Passes a partition to its heir, if it has one.
local function vacate(partition, life)
  local heir = redis.call('HGET', HEIRS, partition)
  redis.call('HDEL', HEIRS, partition)
  if heir and is_member(heir) then
    redis.call('HSET', OWNERS, partition, heir)
  else
    redis.call('HDEL', OWNERS, partition)
  end
  redis.call('HSET', VACATED, partition, life)
  if tonumber(life) > tonumber(redis.call('HGET', COUNTERS, 'time') or 0) then
    redis.call('HSET', COUNTERS, 'time', life)
  end
  roster_changed()
end

-- A worker's jobs are forgotten, not pushed back: their shards offer them again, within the bound.
local function expel(epoch)
  local life = redis.call('HGET', LIVES, epoch) or '0'
  for _, key in ipairs({ NODES, BEATS, LIVES, LEAVING, SEEN }) do redis.call('HDEL', key, epoch) end
  local owners = redis.call('HGETALL', OWNERS)
  for i = 1, #owners, 2 do
    if owners[i + 1] == epoch then vacate(owners[i], life) end
  end
  for _, entry in ipairs(redis.call('HVALS', slots(epoch))) do
    local id = job_id(entry)
    redis.call('HINCRBY', ORPHANED, id, 1)
    redis.call('SREM', TAKEN, id)
  end
  redis.call('DEL', slots(epoch))
  roster_changed()
end
