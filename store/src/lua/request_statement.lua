local request, bound = ARGV[1], tonumber(ARGV[2])
if redis.call('LLEN', queue('statements')) >= bound then return 0 end
write('RPUSH', queue('statements'), request)
return apply(1)
