local epoch, seen = ARGV[1], ARGV[2]
if not is_member(epoch) then return 0 end
redis.call('HINCRBY', BEATS, epoch, 1)
if (redis.call('HGET', SEEN, epoch) or '0') ~= seen then
  redis.call('HSET', SEEN, epoch, seen)
  roster_changed()
end
return 1
