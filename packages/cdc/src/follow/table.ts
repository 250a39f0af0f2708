import { columnsOf, type Mapping, type Shape } from '../mapping/mapping.js'
import type { Columns } from '../mapping/template.js'

/** A mapping with its table as it is now. There is no shape while the table does not exist. */
export class Table {
  readonly mapping: Mapping
  readonly shape: Shape | undefined
  /** With those that it had until lately, by which its keys were spelt. */
  readonly columns: Columns
  readonly used: string[]

  constructor(mapping: Mapping, shape: Shape | undefined, former?: Shape) {
    this.mapping = mapping
    this.shape = shape
    this.columns = new Map([...(former?.columns ?? []), ...(shape?.columns ?? [])])
    this.used = columnsOf(mapping)
  }
}
