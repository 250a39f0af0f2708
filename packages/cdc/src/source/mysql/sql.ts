export type Query = <Result>(sql: string, values?: unknown[]) => Promise<Result[]>

export function quote(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``
}

/** The server's error number, or 0. */
export function codeOf(error: unknown): number {
  return Math.max(0, (error as { errno?: number } | undefined)?.errno ?? 0)
}

export function isDenied(error: unknown): boolean {
  return [1044, 1045, 1142, 1143, 1227].includes(codeOf(error))
}
