export interface Product {
  key: string
  /** Rises with each write. */
  version: number
  [field: string]: unknown
}

export const keyOf = (id: number) => `product:${id}`

/** About 250 bytes of JSON. */
export function productOf(key: string, version: number): Product {
  return {
    key,
    version,
    name: `The product known as ${key}`,
    cents: 1000 + version,
    tags: ['new', 'popular', 'in stock'],
    description: 'Words about the product. '.repeat(5),
  }
}

/** An answer is the key that was asked for, a space, and one whole version of that key's product. */
export function isRightAnswer(body: string): boolean {
  const key = body.slice(0, body.indexOf(' '))
  const version = Number(/"version":(\d+)/.exec(body)?.[1])
  return body === `${key} ${JSON.stringify(productOf(key, version))}`
}
