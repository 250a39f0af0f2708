import type { ComponentChildren } from 'preact'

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
