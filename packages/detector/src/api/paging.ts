import { z } from 'zod'

export const MAX_PAGE = 1000

/** The query of every list. */
export const paging = {
  limit: z.coerce.number().int().min(1).max(MAX_PAGE).default(100),
  offset: z.coerce.number().int().min(0).default(0),
}

export function pageOf<Item>(items: Item[], { limit, offset }: { limit: number; offset: number }): Item[] {
  return items.slice(offset, offset + limit)
}
