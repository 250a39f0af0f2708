import { Script } from '../base/script.js'
import { TOKEN_LENGTH } from '../codec/envelope.js'

/** Two hashes of this many bytes stand for an id. Their sums stay exact in Lua's doubles. */
export const HASH_BYTES = 5
const SERVER_BYTES = 8
/** `hkb1`, the token of the build, the number of bits (4 bytes) and of hashes (1 byte), the server; then the bits. */
const HEADER_BYTES = 4 + TOKEN_LENGTH + 5 + SERVER_BYTES
/** A build that adds nothing for this long is taken for dead. */
const BUILD_TTL_MS = 600_000

// The header shares a key with the bits, so no eviction can leave a filter that looks whole and is not.
const PRELUDE = `
  local function shape(key)
    local head = redis.pcall('GETRANGE', key, 0, ${HEADER_BYTES - 1})
    if type(head) ~= 'string' or #head < ${HEADER_BYTES} or head:sub(1, 4) ~= 'hkb1' then return nil end
    return struct.unpack('>c${TOKEN_LENGTH}I4Bc${SERVER_BYTES}', head, 5)
  end
  local unknown = string.rep('-', ${SERVER_BYTES})
  local function server()
    local info = redis.pcall('INFO', 'server')
    return type(info) == 'string' and info:match('run_id:(${'%w'.repeat(SERVER_BYTES)})') or unknown
  end
  local function each(hashes, bits, count, visit)
    for at = 1, #hashes, ${2 * HASH_BYTES} do
      local start, step = struct.unpack('>I${HASH_BYTES}I${HASH_BYTES}', hashes, at)
      local offsets = {}
      for i = 0, count - 1 do
        offsets[i + 1] = ${8 * HEADER_BYTES} + (start + i * step + (i * i * i - i) / 6) % bits
      end
      visit(offsets)
    end
  end
  local function add(key, hashes)
    local token, bits, count = shape(key)
    if not token then return end
    each(hashes, bits, count, function(offsets)
      for _, offset in ipairs(offsets) do redis.call('SETBIT', key, offset, 1) end
    end)
  end`

// KEYS are always the live filter and the one being built.

/**
 * ARGV: hashes. Replies with 1 or 0 for each id, or with nothing if there is no filter. One that was begun on
 * another server process counts as none: a failover or a restart may have lost its latest additions.
 */
export const TEST = new Script(`${PRELUDE}
  local token, bits, count, builtOn = shape(KEYS[1])
  if not token then return false end
  local here = server()
  if builtOn ~= here and builtOn ~= unknown and here ~= unknown then return false end
  local replies = {}
  each(ARGV[1], bits, count, function(offsets)
    local found = 1
    for _, offset in ipairs(offsets) do
      found = redis.call('GETBIT', KEYS[1], offset)
      if found == 0 then break end
    end
    replies[#replies + 1] = found
  end)
  return replies`)

/** ARGV: hashes. Adds to both, and creates neither: a filter with only these ids would rule out the rest. */
export const ADD = new Script(`${PRELUDE}
  add(KEYS[1], ARGV[1])
  add(KEYS[2], ARGV[1])`)

/** ARGV: token, bits, hashes per id. Starts an empty filter, in place of any other build. */
export const BEGIN = new Script(`${PRELUDE}
  if shape(KEYS[2]) == ARGV[1] then return end
  redis.call('UNLINK', KEYS[2])
  redis.call('SET', KEYS[2], 'hkb1' .. ARGV[1] .. struct.pack('>I4B', ARGV[2], ARGV[3]) .. server(), 'PX', ${BUILD_TTL_MS})
  redis.call('SETBIT', KEYS[2], ${8 * HEADER_BYTES} + ARGV[2] - 1, 0)`)

/** ARGV: token, hashes, and 1 to make the build live. Replies 0 if the build is no longer this token's. */
export const BUILD = new Script(`${PRELUDE}
  if shape(KEYS[2]) ~= ARGV[1] then return shape(KEYS[1]) == ARGV[1] and 1 or 0 end
  add(KEYS[2], ARGV[2])
  redis.call('PEXPIRE', KEYS[2], ${BUILD_TTL_MS})
  if ARGV[3] == '1' then
    redis.call('RENAME', KEYS[2], KEYS[1])
    redis.call('PERSIST', KEYS[1])
  end
  return 1`)
