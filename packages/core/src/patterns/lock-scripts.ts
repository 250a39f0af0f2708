import { ownPrefix } from './arguments.js'
import { type Integer, NOW, script } from './script.js'

/** Fencing tokens that come with one grant, and so the most holders that can share it in turn. */
export const TOKENS_PER_GRANT = 64
/** Followed by a client's id: where it hears that its ticket's turn has come. */
export const BELL_CHANNEL = ownPrefix('lock')
/** A free lock remembers its last token for this long, in case Redis's clock is set back. */
const REMEMBER_MS = 60_000

/**
 * A lock is one string: the highest token given out, the expiry, the owner's ticket or `-`, and then
 * `ticket=deadline ` for each waiting client in order. A ticket is `<client>.<serial>` and is used for
 * one grant only, so a resent request or release finds its work done.
 */
const STATE = `${NOW}
local stored = redis.call('get', KEYS[1])
local token, expiry, owner, queue = string.match(stored or '0 0 - ', '^(%d+) (%d+) (%S+) (.*)$')
token, expiry = tonumber(token), tonumber(expiry)
if expiry <= now then owner = '-' end
local function save()
  local state = string.format('%d %d %s ', token, expiry, owner) .. queue
  redis.call('set', KEYS[1], state, 'px', string.format('%d', math.max(expiry - now, 0) + ${REMEMBER_MS}))
end`

/**
 * Gives up one ticket and asks with another, in one step; either may be empty.
 *
 * Arguments: the spent ticket, the last token used under it, the new ticket, its TTL, and how long it
 * keeps its place without asking again (0 takes none). Replies with the first token of a grant or, as a
 * number of 0 or less, minus the milliseconds after which the lock may be free without notice.
 *
 * A token is at least Redis's time in microseconds, and tokens are used more slowly than those pass. So
 * they go on rising when the key is lost.
 */
export const exchange = script<Integer>(
  1,
  `${STATE}
local spent, ticket, ttl, patience = ARGV[1], ARGV[3], ARGV[4], tonumber(ARGV[5])
if not stored and ticket == '' then return 0 end
if owner == spent then
  owner, expiry = '-', 0
  if ARGV[2] ~= '0' then token = tonumber(ARGV[2]) end
end

local waiting, place, first, firstUntil = {}, nil, nil, nil
for waiter, deadline in string.gmatch(queue, '(%S+)=(%d+) ') do
  if waiter == ticket or (waiter ~= spent and tonumber(deadline) > now) then
    if not first then first, firstUntil = waiter, tonumber(deadline) end
    if waiter == ticket then place = #waiting + 1
    else waiting[#waiting + 1] = waiter .. '=' .. deadline .. ' ' end
  end
end

local reply = 0
if ticket ~= '' and owner == '-' and (not first or first == ticket) then
  owner, token = ticket, math.max(token + 1, micros) + ${TOKENS_PER_GRANT - 1}
end
if owner == ticket then
  expiry, reply = now + ttl, token - ${TOKENS_PER_GRANT - 1}
elseif ticket ~= '' then
  reply = now - (owner == '-' and firstUntil or expiry)
  if patience > 0 then
    table.insert(waiting, place or #waiting + 1, string.format('%s=%d ', ticket, now + patience))
  end
end
queue = table.concat(waiting)
save()
-- Where an ACL forbids the channel, the waiter finds out when it next renews its place.
if owner == '-' and first then redis.pcall('publish', '${BELL_CHANNEL}' .. string.match(first, '^[^.]+'), first) end
return reply`,
)

/** Arguments: a ticket and its TTL. Replies 1 if the ticket still owns the lock. */
export const extend = script<Integer>(
  1,
  `${STATE}
if owner ~= ARGV[1] then return 0 end
expiry = now + ARGV[2]
save()
return 1`,
)
