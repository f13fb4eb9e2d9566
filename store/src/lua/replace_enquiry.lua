local key, id, enquiry = unpack(ARGV)
if not hget(key, id) then return 0 end
hset(key, id, enquiry)
count_write()
return apply(1)
