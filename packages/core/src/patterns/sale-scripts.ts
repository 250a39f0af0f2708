import { NOW, Script } from '../base/script.js'
import { command, type Integer } from './command.js'
import { commandOnce } from './once.js'

/**
 * An instance that saw a sale sold out may answer by itself for this long. So places that come back are
 * held back for as long, and nobody can win while any instance would still tell them that they lost.
 */
export const SOLD_OUT_MS = 250
export const MAX_STOCK = 1_000_000
/** The most users in one call or reply, which keeps each script short. */
export const PAGE = 1000
/**
 * The number of winners in one field of the list, so that a win costs little more than the user's own field.
 */
const ROW = 32

/**
 * A sale is one hash, so that an eviction cannot take a part of it:
 *   id                     tells it from an earlier sale of the same name
 *   stock, left, opensAt   places in all; places free; the time from which those are handed out
 *   wins, returns, taken   how many positions were won, given back, and handed to workers
 *   u:<user>               the user's position, negated once given back
 *   w:<n>                  the nth row of winners, from 0, as JSON
 *   r:<n>                  the user of the nth return
 * A second key, a sorted set, has the positions that await acknowledgement, by when they are due again.
 * Each script replies null if the sale is not open.
 */
const SALE = `${NOW}
local state = redis.call('hmget', KEYS[1], 'id', 'stock', 'left', 'opensAt', 'wins', 'returns', 'taken')
if not state[1] then return false end
local id, stock, left, opensAt = state[1], state[2] + 0, state[3] + 0, state[4] + 0
local wins, returns, taken = state[5] + 0, state[6] + 0, state[7] + 0
local function positionOf(user) return tonumber(redis.call('hget', KEYS[1], 'u:' .. user)) or 0 end
local rows = {}
local function row(n)
  rows[n] = rows[n] or cjson.decode(redis.call('hget', KEYS[1], 'w:' .. n))
  return rows[n]
end
local function winnerAt(position) return row(math.floor((position - 1) / ${ROW}))[(position - 1) % ${ROW} + 1] end
local function free(places)
  if left == 0 then opensAt = now + ${SOLD_OUT_MS} end
  redis.call('hset', KEYS[1], 'left', left + places, 'opensAt', opensAt)
  return math.min(math.max(opensAt - now, 0), ${SOLD_OUT_MS})
end`

/**
 * Arguments: an id, the stock, and whether it may create the sale, as 1 or 0. Replies 1 if it opened the sale, 0 if
 * that was open already, and -1 if it is missing and stays so.
 */
export const open = commandOnce<Integer>(
  2,
  `
if redis.call('exists', KEYS[1]) == 1 then return 0 end
if ARGV[3] ~= '1' then return -1 end
redis.call('hset', KEYS[1], 'id', ARGV[1], 'stock', ARGV[2], 'left', ARGV[2], 'opensAt', 0,
  'wins', 0, 'returns', 0, 'taken', 0)
redis.call('unlink', KEYS[2])
return 1`,
)

/** Takes users as JSON. Replies, as JSON, with the places left and each user's position; 0 or less lost. */
export const enter = command<string | null>(
  1,
  `${SALE}
local users, fields = cjson.decode(ARGV[1]), {}
for i = 1, #users do fields[i] = 'u:' .. users[i] end
local positions = redis.call('hmget', KEYS[1], unpack(fields))
local won, writes, size, last, filled = {}, {}, 0, nil, wins % ${ROW}
local function write(field, value) writes[size + 1], writes[size + 2], size = field, value, size + 2 end
local function writeRow() write('w:' .. math.floor((wins - 1) / ${ROW}), cjson.encode(last)) end
for i = 1, #users do
  local field = fields[i]
  local position = positions[i] or won[field]
  if not position and left > 0 and now >= opensAt then
    last = last or filled > 0 and row(math.floor(wins / ${ROW})) or {}
    left, wins, filled = left - 1, wins + 1, filled + 1
    position = string.format('%d', wins)
    won[field], last[filled] = position, users[i]
    write(field, position)
    if filled == ${ROW} then
      writeRow()
      last, filled = nil, 0
    end
  end
  positions[i] = position or '0'
end
if last then writeRow() end
if size > 0 then redis.call('hset', KEYS[1], 'left', left, 'wins', wins, unpack(writes)) end
return '[' .. left .. ',' .. table.concat(positions, ',') .. ']'`,
)

/**
 * Arguments: the id, wins and returns that the caller knows of. Replies with the next page of each. Returns
 * come only once the wins are complete, so none precedes its win.
 */
export const changes = command<
  [id: string, left: Integer, more: Integer, wins: string[], returns: string[]] | null
>(
  1,
  `${SALE}
local function returnerAt(n) return redis.call('hget', KEYS[1], 'r:' .. n) end
local function page(userAt, known, total)
  known = id == ARGV[1] and tonumber(known) or 0
  local users = {}
  for n = known + 1, math.min(total, known + ${PAGE}) do users[n - known] = userAt(n) end
  return users, total - known - #users
end
-- A failover can lose the last writes. The caller is then ahead, and is made to start again.
if id == ARGV[1] and (tonumber(ARGV[2]) > wins or tonumber(ARGV[3]) > returns
    or (ARGV[2] ~= '0' and winnerAt(ARGV[2]) ~= ARGV[4])) then
  return {'', left, 1, {}, {}}
end
local won, more = page(winnerAt, ARGV[2], wins)
local returned = {}
if more == 0 then returned, more = page(returnerAt, ARGV[3], returns) end
return {id, left, more, won, returned}`,
)

/**
 * Takes pairs of a user and a position, as JSON. Replies 1 if the sale has all those wins, and then makes a
 * write that changes nothing, for WAIT to follow.
 */
export const checkWins = new Script(`
local id, wins, fields = redis.call('hget', KEYS[1], 'id'), cjson.decode(ARGV[1]), {}
if not id then return 0 end
for i = 1, #wins do fields[i] = 'u:' .. wins[i][1] end
local positions = #wins > 0 and redis.call('hmget', KEYS[1], unpack(fields))
for i = 1, #wins do
  if math.abs(positions[i] or 0) ~= wins[i][2] then return 0 end
end
redis.call('hset', KEYS[1], 'id', id)
return 1`)

/** Takes a user. Replies 1 if that user holds no place, and then writes as `checkWins` does. */
export const checkHasNoPlace = new Script(`
local id, position = unpack(redis.call('hmget', KEYS[1], 'id', 'u:' .. ARGV[1]))
if not id or tonumber(position or 0) > 0 then return 0 end
redis.call('hset', KEYS[1], 'id', id)
return 1`)

export const status = command<[stock: Integer, left: Integer] | null>(1, `${SALE}\nreturn {stock, left}`)

/** Arguments: a sale's id and a stock. Replies 1 if it has that stock or more, and then writes as `checkWins` does. */
export const checkStock = new Script(`
local id, stock = unpack(redis.call('hmget', KEYS[1], 'id', 'stock'))
if id ~= ARGV[1] or tonumber(stock) < tonumber(ARGV[2]) then return 0 end
redis.call('hset', KEYS[1], 'id', id)
return 1`)

/** Takes a sale's id. Replies 1 if that sale is gone, and then writes as `checkWins` does. */
export const checkRemoved = new Script(`
local id = redis.call('hget', KEYS[1], 'id')
if id == ARGV[1] then return 0 end
redis.call('hset', KEYS[1], 'id', id or '')
if not id then redis.call('unlink', KEYS[1]) end
return 1`)

/**
 * Takes a number of places. Replies with the milliseconds until they are on sale, or -1 if they are too many, and
 * with the sale's id and new stock.
 */
export const restock = commandOnce<[ms: Integer, id: string, stock: Integer] | null>(
  1,
  `${SALE}
if stock + ARGV[1] > ${MAX_STOCK} then return {-1, id, stock} end
redis.call('hset', KEYS[1], 'stock', stock + ARGV[1])
return {free(ARGV[1]), id, stock + ARGV[1]}`,
)

/** Takes a user. Replies with the milliseconds until the place is on sale, or -1 if the user has none. */
export const giveBack = commandOnce<Integer | null>(
  2,
  `${SALE}
local position = positionOf(ARGV[1])
if position <= 0 then return -1 end
redis.call('hset', KEYS[1], 'u:' .. ARGV[1], -position, 'returns', returns + 1, 'r:' .. (returns + 1), ARGV[1])
redis.call('zrem', KEYS[2], position)
return free(1)`,
)

/** Arguments: how many, and the milliseconds until they are due again. Overdue winners come first. */
export const take = commandOnce<[user: string, position: Integer][] | null>(
  2,
  `${SALE}
local count, winners = tonumber(ARGV[1]), {}
local function handOut(position)
  local user = winnerAt(position)
  if positionOf(user) <= 0 then return end
  redis.call('zadd', KEYS[2], now + ARGV[2], position)
  winners[#winners + 1] = {user, position}
end
for _, position in ipairs(redis.call('zrangebyscore', KEYS[2], '-inf', now, 'limit', 0, count)) do handOut(position) end
while #winners < count and taken < wins do
  taken = taken + 1
  handOut(taken)
end
redis.call('hset', KEYS[1], 'taken', taken)
return winners`,
)

/** Takes a user. Replies 1 if the user awaited acknowledgement. */
export const ack = commandOnce<Integer | null>(
  2,
  `${SALE}
local position = positionOf(ARGV[1])
return redis.call('zrem', KEYS[2], position)`,
)

/** Replies with the id of the sale, or null if there was none. */
export const remove = commandOnce<string | null>(
  2,
  `
local id = redis.call('hget', KEYS[1], 'id')
redis.call('unlink', KEYS[1], KEYS[2])
return id`,
)
