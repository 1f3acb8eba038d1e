-- Compare-and-swap. Returns 1 on success, and otherwise the current value. The empty string
-- encodes an absent key.
local key, priorityKey = KEYS[1], KEYS[2]
local expected, value, ttl, replica, requestPriority, durable = unpack(ARGV)

-- A full Redis rejects SET, unless the script has already made a write such as DEL. Existing keys
-- and permanent records use that exemption, so that revocation and startup work. Anonymous
-- clients create no permanent record, so they cannot add keys past Redis's limit.
local function setValue(isExempt, ...)
  local reply = redis.pcall('SET', key, value, ...)
  if reply.err and isExempt and string.find(reply.err, 'OOM') then
    redis.call('DEL', key)
    reply = redis.pcall('SET', key, value, ...)
  end
  return reply.err
end

-- A busy replica with low latency would win every race, so one with repeated conflicts
-- reserves the next swap. The reservation expires in case that replica crashes.
local holder = redis.call('GET', priorityKey)
local blocked = holder and holder ~= replica

local current = redis.call('GET', key) or ''
if current ~= expected then
  if requestPriority == '1' and not blocked then
    redis.pcall('SET', priorityKey, replica, 'PX', 100) -- It fails on a full Redis.
  end
  return current
end

local err
if value ~= expected then
  if blocked then
    return current
  elseif value == '' then
    redis.call('DEL', key)
  elseif ttl == '0' then
    err = setValue(current ~= '' or durable == '1')
  else
    err = setValue(current ~= '', 'PX', ttl)
  end
end
if holder == replica then
  redis.call('DEL', priorityKey)
end
return err and {err = err} or 1
