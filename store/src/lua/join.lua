local epoch = redis.call('HINCRBY', COUNTERS, 'epoch', 1)
redis.call('HSET', NODES, epoch, ARGV[1])
redis.call('HSET', BEATS, epoch, 0)
roster_changed()
return epoch
