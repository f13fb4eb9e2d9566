local key, holder = ARGV[1], ARGV[2]
if redis.call('GET', key) == holder then write('UNLINK', key) end
apply()
