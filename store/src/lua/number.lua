-- Gives a job the next number of its series and today's date, once. The date is the cluster's, not Redis's own.
local job, sale, series, prefix, first = unpack(ARGV)
local given = hget('gavel:numbers', job)
if given then return given end
local serial = string.format('%d', (hget('gavel:serials', series) or first - 1) + 1)
if hget('gavel:documents', prefix .. serial) then return 'taken ' .. prefix .. serial end
given = string.format('%d %s', hget(COUNTERS, 'time') or redis_time(), prefix .. serial)
hset('gavel:documents', prefix .. serial, sale)
hset('gavel:serials', series, serial)
hset('gavel:numbers', job, given)
return apply(given)
