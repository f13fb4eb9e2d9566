-- Whether each log's key can be read and written, whether its sale has been archived, and the summary of its last change.
require_allowed('RPUSH', UNDELIVERED, '') -- A command that is denied for every key is no fault of one log's.
require_allowed('LRANGE', UNDELIVERED, 0, -1)

local states = {}
for i, key in ipairs(ARGV) do
  local is_allowed = redis.acl_check_cmd('RPUSH', key, '') and redis.acl_check_cmd('LRANGE', key, 0, -1)
  local is_usable = is_allowed and has_type(key, 'list')
  local sale, lot = sale_of_log(key), string.match(key, '/(.+)')
  local summary = redis.pcall('HGET', lot and 'gavel:summaries:' .. sale or 'gavel:sale-summaries', lot or sale)
  states[i] = { is_usable and 1 or 0, hget(ARCHIVES, sale) and 1 or 0, type(summary) == 'string' and summary or '' }
end
return states
