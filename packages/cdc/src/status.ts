import type { FollowerStatus } from './follow/follower.js'
import type { ReconcileTotals } from './reconcile/schedule.js'

/** What a running copy is doing. Counts are since its start. */
export interface CdcStatus extends FollowerStatus, ReconcileTotals {}
