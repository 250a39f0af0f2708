import { NOW, Script } from '../../base/script.js'
import { At, ENTRY_VERSION, MARKER, TOKEN_LENGTH } from '../../codec/envelope.js'
import { SHARED_LEASE } from '../store/token.js'

// Every script here is safe to run twice. None stores a value unless the key still holds the caller's token.

const PRELUDE = `
  local token = ARGV[1]
  local magic = string.char(${MARKER}, ${ENTRY_VERSION})
  ${NOW}
  local function header(holder, leaseEnd, awaited, storedAt)
    return magic .. token .. holder .. struct.pack('>I6BI6', leaseEnd, awaited, storedAt or now)
  end`

/** An entry is `bare` if it has no value, or only one that is being handed over to waiters. */
const READ_HEAD = `
  local function read(key)
    local head = redis.pcall('GETRANGE', key, 0, ${At.stamps - 1})
    if type(head) ~= 'string' or #head < ${At.stamps} or head:sub(1, 2) ~= magic then return nil end
    local id, holder, leaseEnd, awaited, storedAt, _, stampBytes =
      struct.unpack('>c${TOKEN_LENGTH}c${TOKEN_LENGTH}I6BI6I6I2', head, ${At.id + 1})
    local bare = storedAt == 0 or redis.call('STRLEN', key) == ${At.stamps} + stampBytes
    return id, holder, leaseEnd, awaited, bare
  end`

export const GRANTED = 1
const CHANGED = 0
/** How long an unstored value stays in Redis, which is long enough for a woken waiter to read it. */
const HAND_OVER_MS = 1000

/**
 * Tries to claim each key.
 *
 * ARGV: the token; the lease in ms; the TTL of a bare claim; 1 to ask for a wake-up; the tokens whose shared
 * leases are known to have ended. Then, for each key: the id of the entry that the caller read, and the tail
 * of a bare claim to replace it with, or '' to keep its value.
 *
 * The reply for each key is GRANTED; CHANGED, if the entry is not the one that the caller read; or { holder,
 * ms left } if another claim is live. 0 ms means that the holder has a shared lease, which the caller must
 * check.
 *
 * A lease that ends too far ahead was written before the clock was set back, and counts as expired.
 */
export const CLAIM = new Script(`${PRELUDE}${READ_HEAD}
  local lease, replies = now + ARGV[2], {}
  for i, key in ipairs(KEYS) do
    local seen, tail = ARGV[4 + 2 * i], ARGV[5 + 2 * i]
    local id, holder, leaseEnd, awaited, bare = read(key)
    local left = id and leaseEnd <= lease + ARGV[2] and math.max(leaseEnd - now, 0) or 0
    local shares = id and holder:sub(1, 1) == '${SHARED_LEASE}' and not ARGV[5]:find(holder, 1, true)
    replies[i] = ${GRANTED}
    if holder == token then
    elseif (left > 0 or shares) and (id ~= seen or tail == '') then
      if awaited == 0 and ARGV[4] == '1' then redis.call('SETRANGE', key, ${At.awaited}, '\\1') end
      replies[i] = { holder, left }
    elseif tail ~= '' and (not id or id == seen or bare) then
      redis.call('SET', key, header(token, lease, awaited or 0) .. tail, 'PX', ARGV[3])
    elseif id == seen then
      redis.call('SETRANGE', key, ${At.holder}, token .. struct.pack('>I6', lease))
      if bare then redis.call('PEXPIRE', key, ARGV[3]) end
    else
      replies[i] = ${CHANGED}
    end
  end
  return replies`)

/** ARGV: token, lease, lifetime, tail. Puts a bare claim in place of whatever the key holds. */
export const FORCE_CLAIM = new Script(`${PRELUDE}
  return redis.call('SET', KEYS[1], header(token, now + ARGV[2], 0) .. ARGV[4], 'PX', ARGV[3])`)

/**
 * ARGV: token, lease, lifetime of a bare claim (0 deletes it), the token to leave there. Moves the end of each claim
 * that is still this token's. Replies with the positions of the keys that another instance waits for.
 */
export const RENEW = new Script(`${PRELUDE}${READ_HEAD}
  local wake = {}
  for i, key in ipairs(KEYS) do
    local _, holder, _, awaited, bare = read(key)
    if holder == token then
      if bare and ARGV[3] == '0' then
        redis.call('DEL', key)
      else
        redis.call('SETRANGE', key, ${At.holder}, ARGV[4] .. struct.pack('>I6', now + ARGV[2]))
        if bare then redis.call('PEXPIRE', key, ARGV[3]) end
      end
      if awaited == 1 then wake[#wake + 1] = i end
    end
  end
  return wake`)

/**
 * Stores each value whose key still holds this token's claim (P6).
 *
 * ARGV: the token; then, for each key, its TTL ('' for none) and its tail. A TTL of 0 means that the value is
 * only for callers who are waiting. If there are any, it is written for a moment, dated as long expired so
 * that nobody else uses it.
 *
 * Replies with the positions of the keys that somebody may be waiting for, and with the negated positions of those
 * where a value was only replaced. A lost claim may have waiters still, if what removed it was not published.
 */
export const STORE = new Script(`${PRELUDE}${READ_HEAD}
  local nobody, announce = string.rep('\\0', ${TOKEN_LENGTH}), {}
  local head = header(nobody, 0, 0)
  for i, key in ipairs(KEYS) do
    local ttl, tail = ARGV[2 * i], ARGV[2 * i + 1]
    local _, holder, _, awaited, bare = read(key)
    if holder ~= token then
    elseif ttl == '' then redis.call('SET', key, head .. tail)
    elseif ttl ~= '0' then redis.call('SET', key, head .. tail, 'PX', ttl)
    elseif awaited == 1 then redis.call('SET', key, header(nobody, 0, 0, 0) .. tail, 'PX', ${HAND_OVER_MS})
    else redis.call('UNLINK', key) end
    if holder ~= token or awaited == 1 then announce[#announce + 1] = i
    elseif not bare then announce[#announce + 1] = -i end
  end
  return announce`)
