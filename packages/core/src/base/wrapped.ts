/** Set on `cache.client`, and not on the client that it wraps. */
export const WRAPPED = Symbol.for('hotkeep.wrapped')
