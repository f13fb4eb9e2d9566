-- Whether each log's key can be read and written, and whether its sale has been archived.
require_allowed('RPUSH', UNDELIVERED, '') -- A command that is denied for every key is no fault of one log's.
require_allowed('LRANGE', UNDELIVERED, 0, -1)

local states = {}
for i, key in ipairs(ARGV) do
  local is_allowed = redis.acl_check_cmd('RPUSH', key, '') and redis.acl_check_cmd('LRANGE', key, 0, -1)
  local is_usable = is_allowed and has_type(key, 'list')
  states[i] = { is_usable and 1 or 0, hget(ARCHIVES, sale_of_log(key)) and 1 or 0 }
end
return states
