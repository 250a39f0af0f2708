import { messageOf } from '../base/errors.js'
import { NOW } from '../base/script.js'
import type { Client } from '../driver/client.js'
import { type Command, command, type Integer } from './command.js'
import { ownPrefix } from './keys.js'

/** Fencing tokens that come with one grant, and so the most holders that can share it in turn. */
export const TOKENS_PER_GRANT = 64
/** The prefix of the pub/sub channel on which a client hears that it is its turn. The client's id follows. */
export const GRANT_CHANNEL = ownPrefix('lock')
/** A free lock remembers its last token for this long, in case Redis's clock is set back. */
const REMEMBER_MS = 60_000

/**
 * A lock is one string: the highest token given out, the expiry, the owner's ticket or `-`, and then
 * `ticket=deadline/ttl/ask ` for each waiting client in order. A ticket is `<client>.<serial>` and is used
 * for one grant only, so a resent request or release finds its work done.
 */
const STORED = `
local stored = redis.call('get', KEYS[1])
local token, expiry, owner, queue = string.match(stored or '0 0 - ', '^(%d+) (%d+) (%S+) (.*)$')`

/** Lua that runs after `STORED`. It frees a lock that has expired, and defines `save`. */
const STATE = `${NOW}
token, expiry = tonumber(token), tonumber(expiry)
if expiry <= now then owner = '-' end
local function save()
  local state = string.format('%d %d %s ', token, expiry, owner) .. queue
  redis.call('set', KEYS[1], state, 'px', string.format('%d', math.max(expiry - now, 0) + ${REMEMBER_MS}))
end`

/**
 * Releases one ticket and requests the lock with another, atomically. Either ticket may be empty.
 *
 * Arguments: the ticket to release; the last token used under it; the new ticket; its TTL; how long it keeps
 * its place in the queue without asking again (0 does not queue); and `ask`, which numbers the ticket's
 * requests.
 *
 * It replies with two numbers. The first, if positive, is the first token of a grant, and otherwise the negated
 * number of milliseconds after which the lock may be free without a message. The second is 1 if the released
 * ticket owned the lock, 0 if it did not, and -1 if the key was missing.
 *
 * A free lock is granted directly to the first waiter, by the message `<ticket> <ask> <first token>`, if that
 * waiter is subscribed and its `ask` is not 0. Otherwise the lock is only reserved for it, and the message is
 * just `<ticket>`. A dead waiter then blocks others until its place expires, and not for a whole TTL.
 *
 * A token is at least Redis's time in microseconds, and fewer than one token is used per microsecond. So
 * tokens keep rising even if the key is lost.
 */
const releaseAndAcquireScript = (countListeners: string, publish: string) => `${STORED}
local released, ticket, ttl, placeTtl = ARGV[1], ARGV[3], ARGV[4], tonumber(ARGV[5])
local owned = stored and 0 or -1
if not stored and ticket == '' then return {0, owned} end
if owner == released then
  owner, expiry, owned = '-', 0, 1
  if ARGV[2] ~= '0' then token = ARGV[2] end
  -- The usual release, with nobody to hand over to, needs no clock.
  if ticket == '' and queue == '' then
    redis.call('set', KEYS[1], token .. ' 0 - ', 'px', '${REMEMBER_MS}')
    return {0, owned}
  end
end
${STATE}

local waiting, place = {}, nil
for entry, waiter, deadline in string.gmatch(queue, '((%S+)=(%d+)%S+ )') do
  if waiter == ticket then place = #waiting + 1
  elseif waiter ~= released and tonumber(deadline) > now then waiting[#waiting + 1] = entry end
end
place = place or #waiting + 1

local function grant(to, ms)
  owner, expiry, token = to, now + ms, math.max(token + 1, time[1] * 1000000 + time[2]) + ${TOKENS_PER_GRANT - 1}
  return token - ${TOKENS_PER_GRANT - 1}
end
local busyUntil, channel, message = expiry, nil, nil
if owner == '-' and ticket ~= '' and place == 1 then
  grant(ticket, ttl)
elseif owner == '-' and waiting[1] then
  local waiter, client, deadline, ms, ask = string.match(waiting[1], '^(([^.]+)%S+)=(%d+)/(%d+)/(%d+)')
  busyUntil, channel, message = tonumber(deadline), '${GRANT_CHANNEL}' .. client, waiter
  if ask ~= '0' and ${countListeners} > 0 then
    message = string.format('%s %s %d', waiter, ask, grant(waiter, ms))
    busyUntil, place = expiry, place - 1
    table.remove(waiting, 1)
  end
end

local reply = 0
if owner == ticket then
  expiry, reply = now + ttl, token - ${TOKENS_PER_GRANT - 1}
elseif ticket ~= '' then
  reply = now - busyUntil
  if placeTtl > 0 then
    table.insert(waiting, place, string.format('%s=%d/%s/%s ', ticket, now + placeTtl, ttl, ARGV[6]))
  end
end
queue = table.concat(waiting)
save()
-- Where an ACL forbids the channel, the waiter finds out when it next renews its place.
if message then ${publish} end
return {reply, owned}`

type Reply = [tokenOrWait: Integer, owned: Integer]

const withPublish = command<Reply>(
  1,
  releaseAndAcquireScript(
    `(redis.pcall('PUBSUB', 'NUMSUB', channel)[2] or 0)`,
    `redis.pcall('PUBLISH', channel, message)`,
  ),
)
const withoutPublish = command<Reply>(1, releaseAndAcquireScript('0', ''))
/** Clients behind a proxy that checks scripts, and takes a channel for a key that is not in KEYS. */
const cannotPublish = new WeakSet<Client>()

export const releaseAndAcquire: Command<Reply> = async (redis, keys, args) => {
  if (cannotPublish.has(redis)) return withoutPublish(redis, keys, args)
  try {
    return await withPublish(redis, keys, args)
  } catch (error) {
    if (!messageOf(error).includes('bad lua script')) throw error
    cannotPublish.add(redis)
    return withoutPublish(redis, keys, args)
  }
}

/** Arguments: a ticket and its TTL. Replies 1 if the ticket still owns the lock. */
export const extend = command<Integer>(
  1,
  `${STORED}
${STATE}
if owner ~= ARGV[1] then return 0 end
expiry = now + ARGV[2]
save()
return 1`,
)
