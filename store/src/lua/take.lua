-- A slot that already holds a job returns it, so a take whose reply was lost can be repeated.
local epoch, slot, name = ARGV[1], ARGV[2], ARGV[3]
if not is_member(epoch) then return false end
local entry = redis.call('HGET', slots(epoch), slot) or redis.call('LPOP', queue(name))
if not entry then return false end
redis.call('HSET', slots(epoch), slot, entry)
return { entry, redis.call('HGET', ORPHANED, job_id(entry)) or 0 }
