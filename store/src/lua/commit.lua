-- Saves all of a shard's commit or none of it. commit.rs writes the arguments in the order in which they are read here.
local at = 0
local function argument()
  at = at + 1
  return ARGV[at] or fail('the commit is cut short')
end

-- Reads a count, and then calls `step` with each run of `width` arguments.
local function each(width, step)
  for _ = 1, tonumber(argument()) do
    at = at + width
    step(unpack(ARGV, at - width + 1, at))
  end
end

local epoch, number = argument(), argument()
local last = tonumber(hget(HEARTBEATS, epoch))
if not last or tonumber(number) > last + 1 then return { 'fenced', {}, {}, '', {}, {} } end -- or Redis has lost commits

-- With replicas, the position that the data has reached with this commit.
local function position()
  local term = hget(HISTORY, 'term')
  return term and { term, hget(HISTORY, 'writes') } or {}
end

if tonumber(number) <= last then return { 'saved', {}, {}, '', position(), {} } end -- only the reply was lost

local alive_at, now, host, origin = argument(), argument(), argument(), argument()
write('HSET', ALIVE_AT, epoch, alive_at)
if tonumber(now) > tonumber(hget(COUNTERS, 'time') or 0) then
  write('HSET', COUNTERS, 'time', now, 'clock_host', host, 'clock_origin', origin)
end

-- Each block comes between its log's key and the length that it gives the log. They are appended further down.
local altered_mark, blocks = argument(), tonumber(argument())
local first_block = at + 1
at = at + 3 * blocks

-- Indexes can be worked out again from the logs, so one whose key holds the wrong type stops no bid. Its writes wait
-- under another key, and move back once the key is put right.
local function postponed(key) return 'gavel:postponed:' .. key end

local bad_keys = redis.call('HGETALL', BAD_KEYS)
for i = 1, #bad_keys, 2 do
  local key, is_hash = bad_keys[i], bad_keys[i + 1] == 'hash'
  if has_type(key, bad_keys[i + 1]) then
    local waiting, width = redis.call(is_hash and 'HGETALL' or 'SMEMBERS', postponed(key)), is_hash and 2 or 1
    for j = 1, #waiting, width do write(is_hash and 'HSET' or 'SADD', key, unpack(waiting, j, j + width - 1)) end
    write('UNLINK', postponed(key))
    write('HDEL', BAD_KEYS, key)
  end
end

local function is_usable(key, wanted)
  if not has_type(key, wanted) then write('HSET', BAD_KEYS, key, wanted) end
  return has_type(key, wanted)
end

local has_index_writes = ARGV[at + 1] ~= '0'
each(3, function(command, key, length)
  at = at + tonumber(length)
  write(command, is_usable(key, TYPES[command]) and key or postponed(key), unpack(ARGV, at - length + 1, at))
end)

each(3, function(key, log, is_active) write(is_active == '1' and 'SADD' or 'SREM', key, log) end)
each(1, function(sale) write('ZADD', 'gavel:sales', increase(COUNTERS, 'sales', 1), sale) end)
each(3, function(key, counter, member)
    if has_type(key, 'zset') then write('ZADD', key, increase(COUNTERS, counter, 1), member) end
end)

each(2, function(partition, count)
  if redis.call('LLEN', inbox(partition)) <= tonumber(count) then write('SREM', INBOXES, partition) end
  write('LTRIM', inbox(partition), count, -1)
  increase(CONSUMED, partition, count)
end)

each(2, send_message)
each(1, function(message) write('RPUSH', UNDELIVERED, message) end)

local function addressee_of(stored)
  local message = cjson.decode(stored)
  if message.to_consignment then return '@consignment/' .. message.to_consignment.consignment end
  return message.to_sale and message.to_sale.sale or '@' .. (message.to_account or message.to_client or message.from_process).client
end

local kept_aside
each(2, function(partition, readable)
  kept_aside = kept_aside or redis.call('LRANGE', UNDELIVERED, 0, -1)
  for i, message in ipairs(kept_aside) do
    local is_read, addressee = pcall(addressee_of, message)
    if is_read and addressee == readable then
      write('LREM', UNDELIVERED, 1, message)
      send_message(partition, message)
      kept_aside[i] = ''
    end
  end
end)

each(1, function(job)
  set_membership(TAKEN, job, false)
  write('HDEL', ORPHANED, job)
end)

-- Jobs are taken in order until their list is at its bound. A list whose key holds something else counts as full.
local bound, accepted = tonumber(argument()), {}
each(1, function(name)
  local room, count, is_full = nil, 0, false
  each(1, function(entry)
    room = room or (has_type(queue(name), 'list') and bound - redis.call('LLEN', queue(name)) or 0)
    local is_new = not is_in_set(TAKEN, job_id(entry))
    is_full = is_full or (is_new and room <= 0)
    if is_full then return end
    if is_new then
      set_membership(TAKEN, job_id(entry), true)
      write('RPUSH', queue(name), entry)
      room = room - 1
    end
    count = count + 1
  end)
  accepted[#accepted + 1] = count
end)

-- Each grant lets the shard store one refused bid.
local most_of_a_bidder, most_of_a_sale, granted = tonumber(argument()), tonumber(argument()), {}
local function stored(key, field) return tonumber(hget(key, field) or 0) or math.huge end
each(4, function(sale, key, quota, field)
  local has_room = not hget(ARCHIVES, sale) and is_usable(key, 'hash')
    and stored(key, field) < most_of_a_bidder and stored(key, quota) < most_of_a_sale
  if has_room then
    increase(key, field, 1)
    increase(key, quota, 1)
  end
  granted[#granted + 1] = has_room and 1 or 0
end)

local most_lots, claims, place = tonumber(argument()), {}, 0
each(4, function(paddle, holds, lots, summaries)
  if is_usable(HOLDS, 'hash') then set_holds(paddle, epoch, holds) end
  if holds ~= '' then claims[#claims + 1] = { place = place, paddle = paddle, lots = lots, summaries = summaries } end
  place = place + 1
end)

each(3, event_lister(tonumber(argument()), is_usable))
each(1, function(receiver)
  write('UNLINK', webhook_events(receiver))
  write('UNLINK', webhook_status(receiver))
end)

each(2, function(other, heartbeats)
  if other ~= epoch and hget(HEARTBEATS, other) == heartbeats then expel(other) end
end)

each(1, function(partition) vacate(partition, alive_at) end)

each(1, function(partition)
  local owner = hget(OWNERS, partition)
  if not owner then
    hset(OWNERS, partition, epoch)
    hdel(SUCCESSORS, partition)
  elseif owner ~= epoch then
    hset(SUCCESSORS, partition, epoch)
  end
  roster_changed()
end)

if argument() == '1' and not hget(LEAVING, epoch) then
  hset(LEAVING, epoch, '1')
  roster_changed()
end

local reached = position()
if (blocks > 0 or has_index_writes) and #reached > 0 then
  count_write()
  reached = position()
end

-- The number goes last: a repeat is called saved only if all before it was.
write('HSET', HEARTBEATS, epoch, number)

-- Blocks are most of a commit, so they are not checked first, which would treble their cost. They are appended before
-- any other write, and taken off again if one fails or does not follow its owner's last.
if blocks > 0 then
  require_allowed('RPUSH', UNDELIVERED, '')
  require_allowed('LTRIM', UNDELIVERED, 0, -2)
end
for i = first_block, first_block + 3 * blocks - 1, 3 do
  local key, length = ARGV[i], redis.pcall('RPUSH', ARGV[i], ARGV[i + 1])
  if length ~= tonumber(ARGV[i + 2]) then
    local was_appended = type(length) == 'number'
    for j = first_block, was_appended and i or i - 3, 3 do redis.call('LTRIM', ARGV[j], 0, -2) end
    if hget(ARCHIVES, sale_of_log(key)) then return { 'archived', {}, {}, key, {}, {} } end
    -- A log that has lost its end would otherwise be read as sound, at a lower price.
    if was_appended then redis.call('RPUSH', key, altered_mark) end
    return { 'bad log', {}, {}, key, {}, {} }
  end
end

apply()
return { 'saved', accepted, granted, '', reached, read_credit(claims, most_lots) }
