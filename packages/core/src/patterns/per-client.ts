import type { Client } from '../driver/client.js'

/** State that is made once for each client, and goes when the client does. */
export function perClient<State>(create: (redis: Client) => State): (redis: Client) => State {
  const states = new WeakMap<Client, State>()
  return (redis) => {
    const state = states.get(redis) ?? create(redis)
    states.set(redis, state)
    return state
  }
}
