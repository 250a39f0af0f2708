import type { ComponentChildren } from 'preact'
import { useRef } from 'preact/hooks'
import { amend, type Place } from '../place.js'

export interface Column<Row> {
  title: string
  cell(row: Row): ComponentChildren
  /** `number` aligns right, `fill` takes the spare width, and `extra` is left out of a narrow window. */
  kind?: string
  /** The API's name for sorting by this column. */
  sort?: string
}

interface TableProps<Row> {
  label: string
  columns: Column<Row>[]
  rows: Row[]
  idOf(row: Row): string
  /** What to say when there is no row. */
  empty: ComponentChildren
  sorting?: { place: Place; by: string }
  /** Rows hold still under the pointer or the focus for as long as this stays the same. */
  steadyFor?: string | undefined
}

export function Table<Row>({ label, columns, rows, idOf, empty, sorting, steadyFor }: TableProps<Row>) {
  const body = useRef<HTMLTableSectionElement>(null)
  const last = useRef({ steadyFor, places: new Map<string, number>() })
  const isInUse = body.current?.matches(':hover, :has(:focus-visible)')
  const { places } = last.current
  const placeOf = (row: Row) => places.get(idOf(row)) ?? places.size
  const isSteady = steadyFor !== undefined && steadyFor === last.current.steadyFor && isInUse
  const shown = isSteady ? rows.toSorted((a, b) => placeOf(a) - placeOf(b)) : rows
  last.current = { steadyFor, places: new Map(shown.map((row, at) => [idOf(row), at])) }

  if (rows.length === 0) return <p class="nothing">{empty}</p>
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a table that is too wide must scroll by keyboard
    <div class="scroll" tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, kind, sort }) => (
              <th
                key={title}
                class={kind}
                aria-sort={sort && sort === sorting?.by ? 'descending' : undefined}
              >
                {sort && sorting ? (
                  <button type="button" onClick={() => amend(sorting.place, { sort, offset: undefined })}>
                    {title}
                  </button>
                ) : (
                  title
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody ref={body} onKeyDown={moveByArrow}>
          {shown.map((row) => (
            <tr key={idOf(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} class={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

function moveByArrow(event: KeyboardEvent): void {
  const row = event.target instanceof HTMLAnchorElement ? event.target.closest('tr') : null
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key]
  if (!next) return
  event.preventDefault()
  next.querySelector('a')?.focus()
}
