import { secureBytes } from '../base/token.js'

/** 32-bit FNV-1a. */
const HASH_START = 0x811c9dc5 | 0
const HASH_PRIME = 0x01000193

const BUCKET_BITS = 10

/** The name of an instance or a detector for as long as it runs. */
export function newMemberId(): string {
  return secureBytes(8).toString('hex')
}

export function hashBytes(bytes: Uint8Array, start = 0, end = bytes.length): number {
  let hash = HASH_START
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] as number), HASH_PRIME)
  return hash
}

/** MurmurHash3's finaliser: every bit of the result depends on every bit of `value`. */
export function mix(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35)
  return mixed ^ (mixed >>> 16)
}

/**
 * Spreads keys over detectors by rendezvous hashing (Thaler and Ravishankar, 1998) of 1,024 buckets.
 * When a detector comes or goes, only its own share of the keys moves.
 */
export class Routing {
  readonly #owners = new Uint8Array(1 << BUCKET_BITS)

  constructor(detectorIds: readonly string[]) {
    const seeds = detectorIds.map((id) => hashBytes(Buffer.from(id)))
    for (let bucket = 0; bucket < this.#owners.length; bucket++) {
      const scores = seeds.map((seed) => mix(seed ^ mix(bucket)) >>> 0)
      this.#owners[bucket] = scores.indexOf(Math.max(...scores))
    }
  }

  /** The index, in the constructor's list, of the detector that counts the key with this `hashBytes`. */
  ownerOf(keyHash: number): number {
    return this.#owners[mix(keyHash) >>> (32 - BUCKET_BITS)] as number
  }
}
