import { AsyncLocalStorage } from 'node:async_hooks'

/** One call of the app's `write`. Its timers and promises keep this context after it has ended. */
interface Scope {
  hasEnded: boolean
  outer: Scope | undefined
}

/** All caches share it, because a transaction belongs to the database and not to one cache. */
const scopes = new AsyncLocalStorage<Scope>()
let running = 0

/**
 * Runs the `write` of `invalidateAfter`, so that reads can tell that they are part of it. Before Node 24,
 * AsyncLocalStorage slows every promise in the process, so it is switched off whenever no write is running.
 */
export async function runAsWrite<Result>(write: () => Result | PromiseLike<Result>): Promise<Result> {
  const scope = { hasEnded: false, outer: firstRunning(scopes.getStore()) }
  running++
  try {
    // A query builder starts its work only when it is awaited, so that has to happen inside the scope too.
    return await scopes.run(scope, async () => await write())
  } finally {
    scope.hasEnded = true
    // Otherwise writes that each start the next would keep one chain of all their scopes.
    scope.outer = firstRunning(scope.outer)
    if (--running === 0) scopes.disable()
  }
}

/**
 * Whether the caller is part of a running `write`, and so may be in a transaction. A cached value would then lack
 * the transaction's changes, and a loaded one may never be committed.
 */
export function isInsideWrite(): boolean {
  return running > 0 && firstRunning(scopes.getStore()) !== undefined
}

function firstRunning(innermost: Scope | undefined): Scope | undefined {
  let scope = innermost
  while (scope?.hasEnded) scope = scope.outer
  return scope
}
