// Values whose memory is easy to get wrong: how another client writes each, and how an app reads it.
const range = (length) => Array.from({ length }, (_, at) => at)
const keyed = (length, nameOf, make) => Object.fromEntries(range(length).map((at) => [nameOf(at), make(at)]))

const row = (id) => ({
  id,
  name: `The product numbered ${id}`,
  cents: 1000 + id,
  rating: id / 7,
  isListed: true,
})
const byText = (index) =>
  keyed(
    100,
    (at) => `user-${index}-${at}`,
    (at) => at,
  )
const byNumber = (step) => (index) =>
  keyed(
    100,
    (at) => (index + 1 + at) * step,
    (at) => at,
  )
const rows = (index) => range(50).map((at) => row(index * 50 + at))

const reply = (command, write, keys) => ({ write, keys, read: ({ client }, key) => client[command](key) })
const text = (command, make, keys) => reply(command, (plain, key, index) => plain.set(key, make(index)), keys)
const hash = (make, keys, command = 'hgetall') =>
  reply(command, (plain, key, index) => plain.hset(key, make(index)), keys)
const json = (make, keys) => ({
  ...text('get', (index) => JSON.stringify(make(index)), keys),
  read: (cache, key) => cache.getJson(key),
})
const entry = (make, keys, optionsOf = () => ({})) => ({
  keys,
  read: (cache, key, index) => cache.getOrLoad(key, () => make(index), { ttl: '10m', ...optionsOf(index) }),
})

export const SHAPES = {
  'short strings': text('get', (index) => `text ${index}`, 4000),
  'long two-byte strings': text('get', (index) => '商'.repeat(5000) + index, 400),
  'short Buffers': text('getBuffer', (index) => `text ${index}`, 4000),
  'long Buffers': text('getBuffer', () => 'x'.repeat(20_000), 300),
  lists: reply(
    'smembers',
    (plain, key, index) =>
      plain.sadd(
        key,
        range(100).map((at) => `member ${index} ${at}`),
      ),
    600,
  ),
  'hashes with the same fields': hash(row, 4000),
  'hashes of Buffers': hash(row, 2000, 'hgetallBuffer'),
  'hashes keyed by 100 ids': hash(byText, 300),
  'hashes keyed by 100 near numbers': hash(byNumber(3), 600),
  'hashes keyed by 100 far numbers': hash(byNumber(100_003), 600),
  'hashes of 2,000 fields': hash((index) => keyed(2000, (at) => `field ${index}.${at}`, String), 40),
  'field names cut out of a large text': {
    keys: 2000,
    read: ({ client }, key) =>
      client.hget(key, Buffer.from(`a field of ${key}`.padEnd(100_000)).toString().slice(0, 30)),
  },
  'JSON rows': json(rows, 400),
  'JSON keyed by 100 ids': json(byText, 300),
  'small entries': entry(row, 2000),
  'entries of rows': entry(rows, 200),
  'frozen entries of rows': entry(rows, 200, () => ({ frozen: true })),
  'entries keyed by 100 ids': entry(byText, 300),
  'entries keyed by 100 near numbers': entry(byNumber(3), 600),
  'entries keyed by 100 far numbers': entry(byNumber(100_003), 400),
  'entries of Maps and Dates': entry(
    (index) => new Map(range(50).map((at) => [`key ${index} ${at}`, new Date(at)])),
    200,
  ),
  'entries with 64 shared tags': entry(row, 400, () => ({ tags: range(64).map((at) => `category:${at}`) })),
  'entries with 64 tags of their own': entry(row, 60, (index) => ({
    tags: range(64).map((at) => `item:${index}:${at}`),
  })),
}
