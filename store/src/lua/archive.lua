-- Names a sale's archive and drops its logs, unless one is in use or has grown, or a report may be on its way.
local sale, home, file, marker = unpack(ARGV, 1, 4)
if redis.call('HEXISTS', 'gavel:archives', sale) == 1 then return 1 end
if redis.call('EXISTS', inbox(home)) == 1 then return 0 end
for i = 5, #ARGV, 3 do
  local log, partition, length = unpack(ARGV, i, i + 2)
  if redis.call('SISMEMBER', 'gavel:active:' .. partition, log) == 1 then return 0 end
  if redis.call('LLEN', 'gavel:log:' .. log) ~= tonumber(length) then return 0 end
end

for i = 5, #ARGV, 3 do redis.call('UNLINK', 'gavel:log:' .. ARGV[i]) end
redis.call('RPUSH', 'gavel:log:' .. sale, marker)
redis.call('HSET', 'gavel:archives', sale, file)
return 1
