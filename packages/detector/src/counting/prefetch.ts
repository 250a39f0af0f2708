import type { HotCounts } from './hot-counts.js'
import type { KeyTable } from './key-table.js'
import type { Readers } from './readers.js'
import type { Windows } from './windows.js'

/** Few enough that what is fetched, and the addresses of its pages, stay in the processor until they are used. */
export const PREFETCH_ROWS = 128

const slots = new Int32Array(PREFETCH_ROWS)
/** Storing what was loaded keeps the loads from being optimised away. */
const sink = new Float64Array(1)

/**
 * Loads the memory that counting the prepared rows `from` up to `to` will need, and changes nothing.
 *
 * A record leads from its bucket to its window, and from there to its slices and its hot key's numbers:
 * three trips to memory, each of which waits for the last. Loads that depend on nothing overlap in the
 * processor, so making each trip for many rows in a loop of its own takes the time of a few.
 */
export function prefetch(
  {
    table,
    windows,
    counts,
    readers,
  }: { table: KeyTable; windows: Windows; counts: HotCounts; readers: Readers },
  from: number,
  to: number,
  at: number,
): void {
  let loaded = 0
  for (let row = from; row < to; row++) loaded += table.touch(row)
  let followed = 0
  for (let row = from; row < to; row++) {
    const slot = table.slotOf(row)
    if (slot >= 0) slots[followed++] = slot
  }
  for (let each = 0; each < followed; each++) loaded += windows.touch(slots[each] as number)
  for (let each = 0; each < followed; each++) {
    const slot = slots[each] as number
    const place = windows.place(slot)
    loaded += windows.touchSlices(slot, at) + counts.touch(place) + readers.touch(place)
  }
  sink[0] = loaded
}
