import { useState } from 'preact/hooks'
import type { Answers } from '../../../src/api/answers.js'
import { appPath } from '../../../src/api/client.js'
import { settingsOf } from '../../../src/api/wording.js'
import { counted } from '../../../src/text/figures.js'
import { showKey } from '../../../src/text/key-text.js'
import { Action, KeyAction, KeyActions } from '../parts/action.js'
import { Card } from '../parts/card.js'
import { KeyLink, Moment } from '../parts/cells.js'
import { RuleEditor } from '../parts/rule-editor.js'
import { Table } from '../parts/table.js'
import { useAnswer } from '../polling.js'
import type { PageProps } from './page.js'

export function Control({ place: { app } }: PageProps) {
  const control = useAnswer<'control'>(appPath(app, 'control'))
  const instanceRules = useAnswer<'rules'>(appPath(app, 'rules'), 5000)?.instanceRules ?? []
  const [name, setName] = useState('')
  if (!control) return null
  return (
    <>
      <Mode app={app} mode={control.mode} />
      <RuleEditor app={app} control={control} />
      {instanceRules.map(({ instances, rules }) => (
        <Card key={JSON.stringify(rules)} title={`Rules in the code of ${counted(instances, 'instance')}`}>
          <Table
            label="Rules in the app's code"
            rows={[...rules.entries()]}
            idOf={([at]) => `${at}`}
            empty="None."
            columns={[
              {
                title: 'Pattern',
                kind: 'fill',
                cell: ([, { match }]) => <span class="key">{showKey(match)}</span>,
              },
              { title: 'Settings', kind: 'number', cell: ([, rule]) => settingsOf(rule) || 'defaults' },
            ]}
          />
        </Card>
      ))}
      <Card
        title="Act on a key"
        note="A pin keeps a key hot whatever its rate. A ban keeps it from being held. Invalidating drops its copies and its getOrLoad entry."
      >
        <div class="row">
          <input
            class="key"
            aria-label="Key"
            placeholder="product:42"
            size={40}
            spellcheck={false}
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
          <KeyActions app={app} name={name.trim()} />
        </div>
      </Card>
      <div class="split even">
        <Card title="Pins">
          <Table
            label="Pins"
            rows={control.pins}
            idOf={({ key }) => key}
            empty="No key is pinned."
            columns={[
              { title: 'Key', kind: 'fill', cell: ({ key }) => <KeyLink named={{ app, key }} /> },
              { title: 'Until', cell: ({ until }) => <Moment at={until} /> },
              {
                title: 'Action',
                kind: 'number',
                cell: ({ key }) => <KeyAction app={app} name={key} verb="unpin" />,
              },
            ]}
          />
        </Card>
        <Card title="Bans">
          <Table
            label="Bans"
            rows={control.bans}
            idOf={(key) => key}
            empty="No key is banned."
            columns={[
              { title: 'Key', kind: 'fill', cell: (key) => <KeyLink named={{ app, key }} /> },
              {
                title: 'Action',
                kind: 'number',
                cell: (key) => <KeyAction app={app} name={key} verb="unban" />,
              },
            ]}
          />
        </Card>
      </div>
    </>
  )
}

const MODES = [
  [
    'observe',
    'Observe only',
    'Every instance counts and reports, and serves nothing locally.',
    'Redis will get every read.',
  ],
  [
    'serve',
    'Serve everywhere',
    'Every instance serves copies, whatever its code says.',
    'Instances that only observe will serve.',
  ],
  [
    null,
    "Use each instance's mode",
    'Each instance is in the mode that its code sets.',
    'The override will end.',
  ],
] as const

function Mode({ app, mode }: { app: string; mode: Answers['control']['mode'] }) {
  const others = MODES.filter(([each]) => each !== mode).map(([each, title, effect, risk]) => (
    <Action
      key={title}
      app={app}
      request={['mode', { mode: each }, 'PUT']}
      done={effect}
      warning={`${title}, in ${app}? ${risk}`}
    >
      {title}
    </Action>
  ))
  return (
    <Card title="Mode" tools={others}>
      <p>{MODES.find(([each]) => each === mode)?.[2]}</p>
    </Card>
  )
}
