/** A binlog position as one number that grows: the file's number, then the offset within it. */
const OFFSET_BITS = 40n

export function positionOf(file: string, offset: number | string): bigint {
  return (BigInt(file.slice(file.lastIndexOf('.') + 1)) << OFFSET_BITS) + BigInt(offset)
}

export function placeOf(baseName: string, position: bigint): { filename: string; position: number } {
  return {
    filename: `${baseName}.${`${position >> OFFSET_BITS}`.padStart(6, '0')}`,
    position: Number(BigInt.asUintN(Number(OFFSET_BITS), position)),
  }
}
