import { ok } from 'node:assert'
import { sleep, until } from '@hotkeep/testkit'
import type { Explanation } from 'hotkeep'
import { APP, COUPON, COUPON_THRESHOLD_PER_SECOND, PRODUCTS, type PriceChange, SALE_PRODUCT } from './shop.js'
import type { Stage } from './stage.js'

const whole = (value: number) => Math.round(value).toLocaleString('en-US')
const ms = (nanoseconds: bigint) => Number(nanoseconds) / 1e6

/** Sends the traffic and prints what is measured. It throws if anything that it tells of did not happen. */
export async function tell({ plain, detector, apps }: Stage): Promise<void> {
  const onAll = <Result>(call: string, ...args: unknown[]) =>
    Promise.all(apps.map((app) => app.call(call, ...args) as Promise<Result>))
  const explain = (key: string) => onAll<Explanation>('explain', key)
  const untilHeld = () =>
    until(async () => (await explain(SALE_PRODUCT)).every(({ held }) => held), { message: 'the copies' })

  async function sample() {
    const [info, reads] = await Promise.all([plain.info('commandstats'), onAll<number>('reads')])
    const redis = Number(/^cmdstat_hgetall:calls=(\d+)/m.exec(info)?.[1] ?? 0)
    return { at: performance.now(), redis, apps: reads.reduce((sum, each) => sum + each) }
  }

  /** Prints the rates while `phase` lasts, and returns the share of reads that reached Redis. */
  async function measure(title: string, phase: () => Promise<unknown>): Promise<number> {
    const from = await sample()
    await phase()
    const to = await sample()
    const rate = (of: 'apps' | 'redis') =>
      whole(((to[of] - from[of]) * 1000) / (to.at - from.at)).padStart(12)
    console.log(`  ${title.padEnd(46)}${rate('apps')}${rate('redis')}`)
    return (to.redis - from.redis) / (to.apps - from.apps)
  }

  console.log(`\n${'Reads per second'.padEnd(48)}${'by the apps'.padStart(12)}${'at Redis'.padStart(12)}`)
  await onAll('browse')
  await measure(`skewed browsing of ${whole(PRODUCTS)} products`, () => sleep(1500))
  await measure(`a crowd on ${SALE_PRODUCT}, before promotion`, async () => {
    await onAll('crowd')
    await until(async () => (await explain(SALE_PRODUCT)).some(({ hot }) => hot), {
      message: 'the promotion',
    })
  })
  await untilHeld()
  // A stall of the machine suspends the copies, and then the phase is measured again.
  await until(async () => (await measure('the same crowd, after promotion', () => sleep(2500))) < 0.5, {
    message: 'the promotion to take the crowd off Redis',
  })

  const hotKeys = await until(
    () => {
      const { keys } = detector.hotKeys(APP)
      return [SALE_PRODUCT, COUPON].every((wanted) => keys.some(({ key }) => key === wanted)) && keys
    },
    { message: 'the detector to list both hot keys' },
  )
  console.log('\nHot keys, as the detector sees them')
  for (const { key, reads } of hotKeys) console.log(`  ${key.padEnd(16)}${whole(reads).padStart(8)} reads/s`)

  const coupon = await until(
    async () => {
      const all = await explain(COUPON)
      return all.every(({ source }) => source === 'fleet') && all
    },
    { message: `the detector alone to make ${COUPON} hot` },
  )
  console.log(`\nOnly the detector could see ${COUPON}`)
  console.log(`  The instances read it ${coupon.map(({ rate }) => whole(rate)).join(', ')} times a second.`)
  console.log(
    `  Each is under the threshold of ${COUPON_THRESHOLD_PER_SECOND}, yet it is hot on all of them.`,
  )

  const seen = onAll<PriceChange>('waitForPrice', '99')
  await untilHeld()
  const sentAt = process.hrtime.bigint()
  await plain.hset(SALE_PRODUCT, 'price', '99')
  const writtenAt = process.hrtime.bigint()
  const changes = await seen
  // The promise is about reads that start after the write, so no stall can break it.
  const staleMs = Math.max(...changes.map(({ oldAskedAt }) => ms(oldAskedAt - writtenAt)))
  ok(staleMs < 1000, `an instance returned the old price for ${whole(staleMs)} ms`)
  const lastMs = Math.max(...changes.map(({ newSeenAt }) => ms(newSeenAt - sentAt)))
  console.log(`\nA plain client changes the price of ${SALE_PRODUCT}`)
  console.log(
    `  All ${apps.length} instances returned the new price ${lastMs.toFixed(1)} ms after the write was sent.`,
  )
}
