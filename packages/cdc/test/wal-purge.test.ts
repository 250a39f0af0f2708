import { startProxy } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { ALL, BY_ID, leading, owned, until, useServers } from './rig.js'

const rig = useServers('postgres')

/** Moves on from one WAL segment to the next until the server gives up on this database's slot. */
async function purge(sql) {
  await sql("ALTER SYSTEM SET max_slot_wal_keep_size = '1MB'")
  await sql('SELECT pg_reload_conf()')
  await until(async () => {
    await sql('CREATE TABLE filler (); DROP TABLE filler')
    await sql('SELECT pg_switch_wal()')
    await sql('CHECKPOINT')
    const lost =
      "SELECT FROM pg_replication_slots WHERE database = current_database() AND wal_status = 'lost'"
    return (await sql(lost)).length
  })
  await sql('ALTER SYSTEM RESET max_slot_wal_keep_size')
  await sql('SELECT pg_reload_conf()')
}

test.each(['stopped', 'cut off'])('WAL that is purged while it is %s retires everything', async (state) => {
  const { start, sql, put, held, gone, caughtUp, logs, source } = await rig()
  const url = new URL(source)
  const proxy = await owned(startProxy(Number(url.port)))
  url.port = `${proxy.port}`
  let cdc = await start(BY_ID, { source: url.href })
  await put([...ALL, 'user:1'])
  if (state === 'stopped') await cdc.close()
  else proxy.cut()
  await sql('UPDATE products SET price = 0 WHERE id = 1')
  await purge(sql)
  expect(await held(ALL)).toEqual(ALL)
  logs.length = 0

  if (state === 'stopped') cdc = await start()
  else proxy.heal()
  await gone(ALL)
  expect(await held(['user:1'])).toEqual(['user:1'])
  expect(logs.join()).toMatch(/the WAL was purged past the replication slot.*Changes may have been missed/)

  await leading(cdc)
  await put(ALL)
  await sql('UPDATE products SET price = 0 WHERE id = 2')
  await caughtUp()
  expect(await held(ALL)).toEqual(['product:1', 'product:3'])
})
