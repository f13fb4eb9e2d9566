-- A slot that already holds a job returns it, so a take whose reply was lost can be repeated.
local epoch, slot, name = ARGV[1], ARGV[2], ARGV[3]
if not is_member(epoch) then return false end
local entry = hget(slots(epoch), slot)
if not entry then
  entry = redis.call('LINDEX', queue(name), 0)
  if not entry then return false end
  write('LTRIM', queue(name), 1, -1)
  hset(slots(epoch), slot, entry)
end
return apply({ entry, hget(ORPHANED, job_id(entry)) or 0 })
