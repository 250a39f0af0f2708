import { until } from '@hotkeep/testkit'
import { outcome } from '../harm/fixture.js'

function issue(client, action) {
  if (action.raw) return action.raw === 'multi' ? client.multi({ pipeline: false }) : client[action.raw]()
  if (action.select !== undefined) return client.select(client.options.db + action.select)
  if (action.batch)
    return client[action.batch](action.commands.map(({ name, args }) => [name, ...args])).exec()
  const { name, args } = action.command
  if (action.style === 'buffer') return client[`${name}Buffer`](...args)
  if (action.style === 'callback') {
    return new Promise((resolve, reject) => {
      client[name](...args, (error, value) => (error ? reject(error) : resolve(value))).catch(() => {})
    })
  }
  if (action.style === 'method' || name === 'appendTwice') return client[name](...args)
  return client.call(action.style === 'CALL' ? name.toUpperCase() : name, ...args)
}

/** Sets come in an order that differs from server to server. */
function comparable(value, unordered) {
  if (value instanceof Error) return `${value.name}: ${value.message}`
  if (Buffer.isBuffer(value)) return { bytes: value.toString('hex') }
  if (!Array.isArray(value)) return value
  const items = value.map((item) => comparable(item, unordered))
  return unordered ? items.map((item) => JSON.stringify(item)).sort() : items
}

/** Plays the steps of `random-steps.ts` from an empty Redis. `neighbour` is another client of the same keys. */
export async function play({ redis, unwrapped, neighbour, cache, tap }, steps) {
  const heated = []
  const start = (action) =>
    (async () => issue(action.isUnwrapped ? unwrapped : redis, action))()
      .catch((error) => error)
      .then((value) => comparable(value, JSON.stringify(action).includes('smembers')))
  const startAll = (actions) => Promise.all([...actions, ...heated].map(start))

  const players = {
    turn: startAll,
    async foreign(action) {
      const reply = await start({ ...action, isUnwrapped: true })
      await cache?.sync()
      return reply
    },
    async blocked(actions) {
      const [before, popped, after] = [startAll(actions), redis.blpop('gate', 0), startAll([])]
      const answered = await outcome(before)
      await neighbour.rpush('gate', 'open')
      return [answered, await popped, await after]
    },
    async lost(actions) {
      const { stream } = unwrapped
      tap.lose('requests')
      const answers = startAll(actions)
      stream.destroy()
      await until(() => unwrapped.stream !== stream && unwrapped.status === 'ready' && tap.hasCaller())
      return answers
    },
  }

  const replies = []
  await Promise.all([redis.unwatch(), redis.flushall()])
  tap.forget()
  for (const step of steps) {
    const [[kind, detail]] = Object.entries(step)
    if (kind === 'heat') {
      heated.push(detail)
      for (let round = 0; round < 4; round++) replies.push(await start(detail))
    } else {
      replies.push(await players[kind](detail))
      for (const action of heated) replies.push(await start(action))
    }
  }
  return { replies, received: tap.received() }
}
