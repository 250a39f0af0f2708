/** How long others wait for an instance that has stopped renewing what it holds, as a killed process has. */
export const LEASE_MS = 3000
export const RENEW_MS = LEASE_MS / 3

/** Keeps each script short: Redis serves nobody else meanwhile. */
export const KEYS_PER_SCRIPT = 200
