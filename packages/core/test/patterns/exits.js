// Leaves a lock held, a waiter subscribed and heartbeats unwritten, then quits. The process must end.
import { until } from '@hotkeep/testkit'
import { flashSale, onlineCount, update, withLock } from 'hotkeep/patterns'
import { Redis } from 'ioredis'

const [url, how] = process.argv.slice(2)
const [holder, waiter] = [new Redis(url), new Redis(url)]
const forever = () => new Promise(() => {})
const long = { ttl: '1h', wait: '1h' }

await new Promise((held) => withLock(holder, how, () => forever(held()), long))
withLock(waiter, how, forever, long).catch((error) => console.log(error.message))
await until(async () => (await holder.pubsub('CHANNELS', 'hk:@lock:*')).length > 0)
await new Promise((changing) => update(holder, how, () => forever(changing())))
onlineCount(holder, how, { window: '1h', onlineFor: '1h' }).heartbeat('ann')
const sale = flashSale(holder, how)
await sale.open({ stock: 0 })
for (const user of ['ann', 'bob', 'cy']) await sale.enter(user)
await Promise.all([holder[how](), waiter[how]()])
