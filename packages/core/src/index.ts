export type { Duration } from './base/duration.js'
export { HotkeepError, OptionError } from './base/errors.js'
export type { HotCacheEvents, HotSource, InvalidationMode } from './base/events.js'
export { createHotCache, type HotCache } from './cache.js'
export type { Cached, CachedClasses, Frozen } from './codec/cached.js'
export type { ClassCodec } from './codec/classes.js'
export type { LinkStatus } from './coherence/node-link.js'
export type { FleetStats } from './fleet/fleet.js'
export type { Mode } from './hotness/policy.js'
export type { Explanation, KeyReport, Stats } from './insight.js'
export type { BloomFilter, BloomSize } from './loader/bloom.js'
export { OverloadError, UnconfirmedError } from './loader/errors.js'
export type { Family, FamilyOptions } from './loader/family.js'
export type { StoredEntry } from './loader/inspect.js'
export type { Id } from './loader/keys.js'
export type {
  BatchLoader,
  EntryOptions,
  InvalidateOptions,
  LoadContext,
  Loader,
  LoadOptions,
  SetOptions,
} from './loader/options.js'
export type { EntryStats } from './loader/parts.js'
export type { KeepFreshOptions, WarmOptions, WarmProgress } from './loader/preload.js'
export { cached, type WrapOptions, type Wrapped } from './loader/wrap.js'
export type { HotCacheOptions } from './options.js'
export type { RuleCounts } from './protocol/rule-counts.js'
export type { Rule } from './protocol/rules.js'
