local key, id, enquiry, most = unpack(ARGV)
if hget(key, id) then return 1 end
if redis.call('HLEN', key) >= tonumber(most) then return 0 end
hset(key, id, enquiry)
count_write()
return apply(1)
