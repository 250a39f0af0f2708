import { EventEmitter } from 'node:events'

type Limited = EventEmitter & { _maxListeners?: number | undefined }

/** For each client that is being listened to: the limit that it had, which may be none of its own, and by how many. */
const borrowed = new WeakMap<EventEmitter, { limit: number | undefined; listeners: number }>()

/**
 * Listens to a client's events without using up its allowance of listeners: many caches may share one client, and
 * that is not the leak that Node warns of. The function that is returned leaves the client as it was found.
 */
export function listen(client: Limited, events: string[], listener: (event: unknown) => void): () => void {
  const loan = borrowed.get(client) ?? { limit: client._maxListeners, listeners: 0 }
  const shiftLimit = (by: number) => {
    loan.listeners += by
    if (client.getMaxListeners() > 0) client.setMaxListeners(client.getMaxListeners() + by)
  }
  borrowed.set(client, loan)
  shiftLimit(1)
  for (const event of events) client.on(event, listener)
  let isListening = true
  return () => {
    if (!isListening) return
    isListening = false
    for (const event of events) client.off(event, listener)
    shiftLimit(-1)
    if (loan.listeners > 0) return
    borrowed.delete(client)
    if (loan.limit === undefined && client.getMaxListeners() === EventEmitter.defaultMaxListeners) {
      client._maxListeners = undefined
    }
  }
}
