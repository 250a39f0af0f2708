import { startProxy } from '@hotkeep/testkit'
import { expect, onTestFinished, test } from 'vitest'
import { reconcile } from '../src/index.js'
import { BY_ID, owned, TTL } from './rig.js'

/** Reconciliation, on every database. */
export function reconcilingTests(rig) {
  test('reconcile reports and repairs what differs, and leaves the rest', async () => {
    const { cache, config, held, put } = await rig()
    const entries = {
      'product:1': { id: 1, name: 'tea', price: '10', extra: true },
      'product:2': { id: '2', name: 'jam', price: 21 },
      'product:3': null,
      'product:4': { id: 4 },
      'product:5': null,
      'product:99999999999999999999999': null,
      'product:list': [],
      'price:1': 10,
    }
    for (const [key, value] of Object.entries(entries)) await cache.set(key, value, TTL)
    await put(['label:1'])
    const keys = ['product:{id}', { key: 'price:{id}', value: (row) => row.price }, 'label:{id}', 'all']
    const settings = config({ products: { keys } })
    const found = {}
    const onDifference = ({ key, reason }) => (found[key] = reason)
    const report = await reconcile(settings, { dryRun: true, onDifference })
    expect(report).toEqual({
      checked: 7,
      differences: 3,
      repaired: 0,
      unchecked: 1,
      skipped: ['products: all'],
    })
    expect(found).toEqual({
      'product:2': 'these fields differ: price',
      'product:3': 'the row is cached as missing',
      'product:4': 'the row is gone',
    })
    expect(await held(Object.keys(entries))).toHaveLength(8)
    await cache.set('price:2', 0, TTL)
    expect(await reconcile(settings)).toMatchObject({ differences: 4, repaired: 4 })
    expect(await held([...Object.keys(entries), 'price:2'])).toEqual(
      Object.keys(entries).filter((key) => !found[key]),
    )
  })

  test('reconcile raises no alarm for a row whose invalidation is on its way', async () => {
    const { cache, config, start, sql, source, database } = await rig()
    const proxy = await owned(startProxy(database.port))
    await start(BY_ID, { source: source.replace(`:${database.port}`, `:${proxy.port}`) })
    await cache.set('product:1', { price: 10 }, TTL)
    // The leader gets the change later than the grace period alone would cover.
    proxy.delay(1500)
    await sql('UPDATE products SET price = 11 WHERE id = 1')
    const lift = setTimeout(() => proxy.heal(), 1500)
    onTestFinished(() => clearTimeout(lift))
    expect(await reconcile(config(), { dryRun: true })).toMatchObject({ differences: 0, unchecked: 0 })
  })
}
