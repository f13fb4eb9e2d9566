-- Sets the cluster's time to Redis's. Shards and gateways are expelled, so that none can save the old time again.
local now = string.format('%d', redis_time())
local nodes = redis.call('HGETALL', NODES)
for i = 1, #nodes, 2 do
  if cjson.decode(nodes[i + 1]).role ~= 'worker' then expel(nodes[i]) end
end
for partition = 0, hget(FORMAT, 'partitions') - 1 do
  local field = tostring(partition)
  if tonumber(hget(VACATED, field) or 0) > tonumber(now) then hset(VACATED, field, now) end
end
hset(COUNTERS, 'time', now)
hdel(COUNTERS, 'clock_host')
increase(COUNTERS, 'clock_resets', 1)
return apply()
