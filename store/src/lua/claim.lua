-- Takes an empty Redis for a restore. No process starts on it until the mark is lifted.
if redis.call('DBSIZE') > 0 then return 0 end
redis.call('HSET', 'gavel:format', 'version', ARGV[1], 'partitions', ARGV[2], 'restoring', 1)
return 1
