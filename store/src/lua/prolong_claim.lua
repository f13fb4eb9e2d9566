local key, holder, seconds = unpack(ARGV)
if redis.call('GET', key) ~= holder then return 0 end
return redis.call('EXPIRE', key, seconds)
