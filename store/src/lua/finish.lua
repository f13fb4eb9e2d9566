local epoch, slot, job, partition, message = unpack(ARGV)
local entry = hget(slots(epoch), slot)
if entry and job_id(entry) == job then
  hdel(slots(epoch), slot)
  send_message(partition, message)
end
return apply()
