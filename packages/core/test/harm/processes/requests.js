import { AsyncLocalStorage, createHook } from 'node:async_hooks'
import { Socket } from 'node:net'

/** Its store names the request that code runs in. */
export const requests = new AsyncLocalStorage()

/**
 * Notes the work that runs in a request's context: sockets that are opened, timers that fire and, from
 * `watchWrites()` on, writes to sockets. `note` adds other work, if it is called in one.
 */
export function watchRequests() {
  const found = new Set()
  const timers = new Map()
  const { write } = Socket.prototype
  const note = (work) => void (requests.getStore() && found.add(work))
  const hook = createHook({
    init(id, type, _trigger, resource) {
      if (type === 'TCPWRAP') note('a new connection')
      if (type === 'Timeout' && requests.getStore()) timers.set(id, resource)
    },
    before(id) {
      if (timers.has(id)) found.add(`a timer of ${timers.get(id)._idleTimeout} ms`)
    },
  }).enable()

  return {
    note,
    forget: (work) => found.delete(work),
    watchWrites() {
      Socket.prototype.write = function (...args) {
        note('a write to a socket')
        return write.apply(this, args)
      }
    },
    /** Gives what it found. */
    stop() {
      hook.disable()
      // The method is inherited.
      delete Socket.prototype.write
      return [...found].sort()
    },
  }
}
