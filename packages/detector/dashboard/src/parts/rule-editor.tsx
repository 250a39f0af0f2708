import { useState } from 'preact/hooks'
import type { Answers } from '../../../src/api/answers.js'
import { holds } from '../../../src/text/rule-local.js'
import { useSession } from '../session.js'
import { Action } from './action.js'
import { Card } from './card.js'
import { type Column, Table } from './table.js'

type Rule = Answers['control']['rules'][number]

/** `id` follows a rule as it moves, and the focus with it. */
interface Row {
  id: string
  rule: Rule
}

/** Edits keep the revision that they began from, so saving can never undo somebody else's change. */
interface Draft {
  revision: number
  rows: Row[]
}

export function RuleEditor({ app, control }: { app: string; control: Answers['control'] }) {
  const { mayWrite } = useSession()
  const [draft, setDraft] = useState<Draft>()
  const saved = { revision: control.revision, rows: control.rules.map((rule, at) => ({ id: `${at}`, rule })) }
  const { revision, rows } = draft ?? saved
  const setRows = (rows: Row[]) => setDraft({ revision, rows })
  const edit = (row: Row, changes: Partial<Rule>) =>
    setRows(rows.with(rows.indexOf(row), { ...row, rule: { ...row.rule, ...changes } }))
  const move = (row: Row, by: number) =>
    setRows(rows.filter((each) => each !== row).toSpliced(rows.indexOf(row) + by, 0, row))

  const field = (
    title: string,
    name: 'match' | 'threshold' | 'window',
    placeholder: string,
    parse: (text: string) => unknown,
  ): Column<Row> => ({
    title,
    kind: name === 'match' ? 'fill' : '',
    cell: (row) => (
      <input
        class={name === 'match' ? 'key' : 'brief'}
        aria-label={title}
        placeholder={placeholder}
        spellcheck={false}
        disabled={!mayWrite}
        value={row.rule[name] ?? ''}
        onInput={({ currentTarget }) => edit(row, { [name]: parse(currentTarget.value) })}
      />
    ),
  })
  const flag = (title: string, name: 'local' | 'report', isOn: (rule: Rule) => boolean): Column<Row> => ({
    title,
    cell: (row) => (
      <input
        type="checkbox"
        aria-label={title}
        disabled={!mayWrite}
        checked={isOn(row.rule)}
        onChange={({ currentTarget: { checked } }) => {
          // A tick is left out of the rule where it is the default.
          const isDefault = checked && isOn({ ...row.rule, [name]: undefined })
          edit(row, { [name]: isDefault ? undefined : checked })
        }}
      />
    ),
  })
  const button = (label: string, text: string, onClick: () => void, disabled = false) => (
    <button type="button" aria-label={label} disabled={disabled || !mayWrite} onClick={onClick}>
      {text}
    </button>
  )
  const columns: Column<Row>[] = [
    field('Pattern', 'match', 'product:*', (text) => text),
    // What is no whole number is sent as typed, for the detector to refuse by name.
    field('Threshold', 'threshold', 'auto', (text) =>
      /^\d+$/.test(text) ? Number(text) : text || undefined,
    ),
    field('Window', 'window', '1s', (text) => text || undefined),
    flag('Hold', 'local', holds),
    flag('Report', 'report', ({ report }) => report !== false),
    {
      title: 'Order',
      cell: (row) => (
        <span class="joined">
          {button('Move up', '↑', () => move(row, -1), row === rows[0])}
          {button('Move down', '↓', () => move(row, 1), row === rows.at(-1))}
          {button('Remove', 'Remove', () => setRows(rows.filter((each) => each !== row)))}
        </span>
      ),
    },
  ]
  const tools = (
    <>
      {draft && <span class="badge warn">not saved</span>}
      {button('New rule', 'New rule', () =>
        setRows([{ id: `${Math.random()}`, rule: { match: '' } }, ...rows]),
      )}
      {button('Discard', 'Discard', () => setDraft(undefined), !draft)}
      <Action
        app={app}
        request={['rules', { revision, rules: rows.map(({ rule }) => rule) }, 'PUT']}
        done="Saved the rules"
        disabled={!draft}
        onDone={() => setDraft(undefined)}
        primary
      >
        Save rules
      </Action>
    </>
  )
  return (
    <Card
      title="Rules"
      note="The first match wins, and * stands for any characters. These come before the app's own rules, except those that say local: false or report: false, or only fence: false. Clearing Report also clears Hold, unless the rule has a threshold or a window; tick Hold again to keep it."
      tools={tools}
    >
      <Table
        label="Rules"
        columns={columns}
        rows={rows}
        idOf={({ id }) => id}
        empty="None yet, so the app's own rules decide."
      />
    </Card>
  )
}
