/** The figures of `stats()` that say how things stand now. Every other number there only goes up. */
const GAUGES = new Set([
  'localEntries',
  'localBytes',
  'hotKeys',
  'detectors',
  'runningLoads',
  'queuedLoads',
  'openBreakers',
  'unconfirmedInvalidations',
])

/** The numbers of `stats()`, split so that detectors know which to turn into rates. Flags become 0 or 1. */
export function totalsOf(stats: object): Record<'counters' | 'gauges', Record<string, number>> {
  const counters: Record<string, number> = {}
  const gauges: Record<string, number> = {}
  for (const [name, value] of Object.entries(stats)) {
    if (typeof value === 'boolean') gauges[name] = Number(value)
    else if (typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER) {
      ;(GAUGES.has(name) ? gauges : counters)[name] = value
    }
  }
  return { counters, gauges }
}
