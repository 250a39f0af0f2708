import { type FaultProxy, sleep } from '@hotkeep/testkit'
import type { Dice } from './dice.js'
import type { Seat } from './seat.js'
import { faultMs } from './stages/stage.js'

/** What can befall one worker. It resolves when the fault is over. */
export type SeatFault = (seat: Seat, dice: Dice) => Promise<unknown>

type Impairable = Pick<FaultProxy, 'delay' | 'silence' | 'cut'>

/** Impairs all of a worker's traffic or, by the names that they give themselves, some of its connections. */
function network(names: RegExp | undefined, impair: (target: Impairable, ms: number) => void): SeatFault {
  return async ({ proxies }, dice) => {
    const connections = proxies.flatMap((proxy) => proxy.connections)
    const delayMs = dice.between(20, 400)
    for (const target of names ? connections.filter(({ name }) => names.test(name ?? '')) : proxies) {
      impair(target, delayMs)
    }
    await sleep(faultMs(dice))
    for (const proxy of proxies) proxy.heal()
  }
}

const delay = (target: Impairable, ms: number) => target.delay(ms)
const silence = (target: Impairable) => target.silence()
const cut = (target: Impairable) => target.cut()

export const SEAT_FAULTS: Record<string, SeatFault> = {
  delay: network(undefined, delay),
  'delay-receiver': network(/^hotkeep:receiver/, delay),
  'delay-filler': network(/^hotkeep:filler/, delay),
  silence: network(undefined, silence),
  'silence-receiver': network(/^hotkeep:receiver/, silence),
  'silence-filler': network(/^hotkeep:filler/, silence),
  'silence-client': network(/^app$/, silence),
  cut: network(undefined, cut),
  'cut-receiver': network(/^hotkeep:receiver/, cut),
  'cut-filler': network(/^hotkeep:filler/, cut),
  'cut-client': network(/^app$/, cut),
  async pause({ child }, dice) {
    child.pause()
    await sleep(faultMs(dice))
    child.resume()
  },
  block: ({ child }, dice) => child.call('block', faultMs(dice)),
  kill: (seat) => seat.replace(),
}
