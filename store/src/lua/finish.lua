local epoch, slot, job, partition, message = unpack(ARGV)
local entry = redis.call('HGET', slots(epoch), slot)
if entry and job_id(entry) == job then
  redis.call('HDEL', slots(epoch), slot)
  post(partition, message)
end
