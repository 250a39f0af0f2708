import { useEffect, useRef, useState } from 'preact/hooks'
import { whole } from '../../../src/text/figures.js'
import { amend, PAGE_ROWS, type Place, pagingOf } from '../place.js'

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
