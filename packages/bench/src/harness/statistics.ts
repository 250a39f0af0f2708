/** The nearest-rank percentile, for `fraction` in (0, 1]. NaN if there are no values. */
export function percentile(values: ArrayLike<number>, fraction: number): number {
  return Float64Array.from(values).sort()[Math.ceil(values.length * fraction) - 1] ?? Number.NaN
}

export interface Spread {
  median: number
  min: number
  max: number
}

export function spreadOf(values: number[]): Spread {
  return { median: percentile(values, 0.5), min: Math.min(...values), max: Math.max(...values) }
}
