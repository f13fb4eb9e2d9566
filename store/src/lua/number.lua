-- Gives a job the next number of its series and today's date, once.
local job, sale, series, prefix, first = unpack(ARGV)
local given = redis.call('HGET', 'gavel:numbers', job)
if given then return given end
local serial = string.format('%d', (redis.call('HGET', 'gavel:serials', series) or first - 1) + 1)
if redis.call('HSETNX', 'gavel:documents', prefix .. serial, sale) == 0 then
  return 'taken ' .. prefix .. serial
end
given = string.format('%d %s', now_ms(), prefix .. serial)
redis.call('HSET', 'gavel:serials', series, serial)
redis.call('HSET', 'gavel:numbers', job, given)
return given
