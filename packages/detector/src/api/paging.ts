import { z } from 'zod'
import { LIMITS } from '../base/limits.js'

/** The query of every list. */
export const paging = {
  limit: z.coerce.number().int().min(1).max(LIMITS.page).default(100),
  offset: z.coerce.number().int().min(0).default(0),
}

export function pageOf<Item>(items: Item[], { limit, offset }: { limit: number; offset: number }): Item[] {
  return items.slice(offset, offset + limit)
}
