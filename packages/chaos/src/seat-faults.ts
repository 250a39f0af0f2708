import { type FaultProxy, sleep } from '@hotkeep/testkit'
import type { Dice } from './dice.js'
import type { Seat } from './seat.js'
import { faultMs } from './stages/stage.js'

/** What can befall one worker. It resolves when the fault is over. */
export type SeatFault = (seat: Seat, dice: Dice) => Promise<unknown>

type Impairable = Pick<FaultProxy, 'delay' | 'silence' | 'cut'>

/**
 * Impairs all of a worker's traffic or, by the names that they give themselves, some of its connections: those that
 * match the first of `names` that any does.
 */
function network(names: RegExp[] | undefined, impair: (target: Impairable, ms: number) => void): SeatFault {
  return async ({ proxies }, dice) => {
    const connections = proxies.flatMap((proxy) => proxy.connections)
    const delayMs = dice.between(20, 400)
    const matches = names?.map((pattern) => connections.filter(({ name }) => pattern.test(name ?? '')))
    for (const target of matches ? (matches.find(({ length }) => length > 0) ?? []) : proxies) {
      impair(target, delayMs)
    }
    await sleep(faultMs(dice))
    for (const proxy of proxies) proxy.heal()
  }
}

const LAST_WRITE_MS = 500
const LINK = /^hotkeep:link/
/** Over RESP3, the link is its own receiver. */
const RECEIVER = [/^hotkeep:receiver/, LINK]

const delay = (target: Impairable, ms: number) => target.delay(ms)
const silence = (target: Impairable) => target.silence()
const cut = (target: Impairable) => target.cut()

export const SEAT_FAULTS: Record<string, SeatFault> = {
  delay: network(undefined, delay),
  'delay-receiver': network(RECEIVER, delay),
  'delay-link': network([LINK], delay),
  silence: network(undefined, silence),
  'silence-receiver': network(RECEIVER, silence),
  'silence-link': network([LINK], silence),
  'silence-client': network([/^app$/], silence),
  cut: network(undefined, cut),
  'cut-receiver': network(RECEIVER, cut),
  'cut-link': network([LINK], cut),
  'cut-client': network([/^app$/], cut),
  async pause({ child }, dice) {
    child.pause()
    await sleep(faultMs(dice))
    child.resume()
  },
  block: ({ child }, dice) => child.call('block', faultMs(dice)),
  async kill(seat) {
    await Promise.race([seat.child.call('beginLastWrite').catch(() => {}), sleep(LAST_WRITE_MS)])
    await seat.replace()
  },
}
