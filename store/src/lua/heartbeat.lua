local epoch, seen = ARGV[1], ARGV[2]
if not is_member(epoch) then return 0 end
increase(HEARTBEATS, epoch, 1)
if (hget(SEEN, epoch) or '0') ~= seen then
  hset(SEEN, epoch, seen)
  roster_changed()
end
return apply(1)
