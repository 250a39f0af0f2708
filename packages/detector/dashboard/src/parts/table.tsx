import type { ComponentChildren } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { whole } from '../../../src/text/figures.js'
import { amend, PAGE_ROWS, type Place, pagingOf } from '../place.js'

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

/** Only a page of rows is ever fetched or drawn, so 10,000 keys cost the browser what 50 do. */
export function Pager({ place, total }: { place: Place; total: number }) {
  const { offset } = pagingOf(place)
  const turnTo = (row: number) => amend(place, { offset: row > 0 ? row : undefined })
  useEffect(() => {
    if (offset > 0 && offset >= total) turnTo(Math.floor((total - 1) / PAGE_ROWS) * PAGE_ROWS)
  })
  if (total <= PAGE_ROWS && offset === 0) return null
  return (
    <span class="row">
      <span class="muted">
        {whole(offset + 1)}–{whole(Math.min(offset + PAGE_ROWS, total))} of {whole(total)}
      </span>
      <button type="button" disabled={offset === 0} onClick={() => turnTo(offset - PAGE_ROWS)}>
        Previous
      </button>
      <button type="button" disabled={offset + PAGE_ROWS >= total} onClick={() => turnTo(offset + PAGE_ROWS)}>
        Next
      </button>
    </span>
  )
}

/** `/` focuses it from anywhere but another field. */
export function Search({ place }: { place: Place }) {
  const input = useRef<HTMLInputElement>(null)
  const search = place.query.get('search') ?? ''
  const [text, setText] = useState(search)
  useEffect(() => {
    if (document.activeElement !== input.current) setText(search)
  }, [search])
  useEffect(() => {
    const focus = (event: KeyboardEvent) => {
      if (event.key !== '/' || event.target instanceof HTMLInputElement) return
      event.preventDefault()
      input.current?.select()
    }
    addEventListener('keydown', focus)
    return () => removeEventListener('keydown', focus)
  }, [])
  return (
    <input
      ref={input}
      type="search"
      aria-label="Search keys"
      placeholder="Search keys  /"
      value={text}
      onInput={({ currentTarget: { value } }) => {
        setText(value)
        amend(place, { search: value || undefined, offset: undefined })
      }}
    />
  )
}

export function Card(props: {
  title: string
  note?: ComponentChildren
  tools?: ComponentChildren
  children: ComponentChildren
}) {
  return (
    <section class="card" aria-label={props.title}>
      <div class="heading">
        <h2>{props.title}</h2>
        <span class="row">{props.tools}</span>
      </div>
      {props.note && <p class="muted note">{props.note}</p>}
      {props.children}
    </section>
  )
}
