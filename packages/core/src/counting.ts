// `hotkeep/counting`: the SDK's counting and admission with no Redis behind them, for hotkeep-detector's
// replay of traces. It follows the SDK's insides, and can change in any release.
export { Events } from './base/events.js'
export { type CommandKind, keysOf, kindOf } from './client/command-kinds.js'
export { signatureOf } from './client/held-reads.js'
export { RENEW_AFTER_MS, RENEW_USES } from './coherence/origin.js'
export { Hotness, SPARE_COUNTERS, SWEEP_MS } from './hotness/hotness.js'
export { Policy } from './hotness/policy.js'
export { Lease } from './local/copy.js'
export { type LocalLimits, LocalTier } from './local/tier.js'
export { parseLimits } from './options.js'
