import { until } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { ALL, leading, SLOW, useServers } from './rig.js'

const rig = useServers('mysql')

/** MariaDB refuses while a reader is connected, so any is cut off first. */
function reset(sql) {
  return until(async () => {
    const readers = await sql(
      "SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'",
    )
    for (const { id } of readers) await sql(`KILL ${id}`)
    return sql('RESET MASTER')
  }, SLOW)
}

const logEnd = async (sql) => Number((await sql('SHOW MASTER STATUS'))[0].Position)
const clockOf = async (sql) => Number((await sql('SELECT UNIX_TIMESTAMP() AS now'))[0].now)

test('a reset while it is stopped retires everything, and it follows the new binlog', async () => {
  const { start, sql, put, held, caughtUp, logs } = await rig()
  await (await start()).close()
  await put([...ALL, 'user:1'])
  await sql('UPDATE products SET price = 0 WHERE id = 1')
  await reset(sql)
  logs.length = 0

  await start()
  expect(await held([...ALL, 'user:1'])).toEqual(['user:1'])
  expect(logs.join()).toMatch(/the binlog was reset.*Changes may have been missed/)
  await put(ALL)
  await sql('UPDATE products SET price = 0 WHERE id = 2')
  await caughtUp()
  expect(await held(ALL)).toEqual(['product:1', 'product:3'])
})

test.each([
  ['between two transactions', 'bbbb'],
  ['within an event', 'b'.repeat(50)],
])(
  'a reset is noticed when the new binlog has grown past the checkpoint, which falls %s',
  async (_, name) => {
    const { start, sql, put, gone, logs } = await rig()
    await reset(sql)
    const begunAt = await clockOf(sql)
    await sql("UPDATE products SET name = 'aaaa' WHERE id = 1")
    await (await start()).close()
    const checkpoint = await logEnd(sql)
    await put(ALL)
    // Files of one name are told apart by the second in which they were begun.
    await until(async () => (await clockOf(sql)) > begunAt, SLOW)
    await reset(sql)
    await sql('UPDATE products SET name = ? WHERE id = 2', [name])
    expect(Math.sign((await logEnd(sql)) - checkpoint)).toBe(Math.sign(name.length - 4))
    logs.length = 0

    await start()
    await gone(ALL)
    expect(logs.join()).toMatch(/the binlog was reset.*Changes may have been missed/)
  },
)

test('a reset while it runs retires everything', async () => {
  const { start, sql, put, gone, held, caughtUp, logs } = await rig()
  const cdc = await start()
  await put(ALL)
  logs.length = 0
  await reset(sql)

  await gone(ALL)
  expect(logs.join()).toMatch(/the binlog (was reset|cannot be read).*Changes may have been missed/)
  await leading(cdc)
  await caughtUp()
  await put(ALL)
  await sql('UPDATE products SET price = 0 WHERE id = 2')
  await caughtUp()
  expect(await held(ALL)).toEqual(['product:1', 'product:3'])
})
