import type { HotKey } from '../../../src/api/answers.js'
import { appPath, withQuery } from '../../../src/api/client.js'
import { compact, counted, size, span, whole } from '../../../src/text/figures.js'
import { showKey } from '../../../src/text/key-text.js'
import { AddRule } from '../parts/action.js'
import { Card } from '../parts/card.js'
import { KeyLink, Sparkline, State } from '../parts/cells.js'
import { Chart } from '../parts/chart.js'
import { Pager, Search } from '../parts/list-tools.js'
import { type Column, Table } from '../parts/table.js'
import { Vitals } from '../parts/vitals.js'
import { amend, type Place, pagingOf } from '../place.js'
import { useAnswer, usePolled } from '../polling.js'
import { useSession } from '../session.js'
import type { PageProps } from './page.js'

const SUGGESTIONS = 4
/** Grouping looks at every hot key, so it is asked for less often than the rest. */
const SUGGESTIONS_MS = 3000
const ARROWS = { rising: '↑', steady: '', falling: '↓' }

const COLUMNS: Column<HotKey>[] = [
  { title: 'Key', kind: 'fill', cell: (named) => <KeyLink named={named} /> },
  {
    title: 'Reads/s',
    kind: 'number',
    sort: 'reads',
    cell: ({ reads, trend }) => (
      <>
        <b>{whole(reads)}</b>
        <span class={`trend ${trend}`} title={trend}>
          {ARROWS[trend]}
        </span>
      </>
    ),
  },
  {
    title: 'Last minute',
    kind: 'extra',
    cell: ({ history, trend }) => <Sparkline history={history} label={trend} />,
  },
  {
    title: 'State',
    cell: ({ obstacle, pinned }) => (
      <>
        <State obstacle={obstacle} /> {pinned && <span class="badge">pinned</span>}
      </>
    ),
  },
  { title: 'Writes/s', kind: 'number', sort: 'writes', cell: ({ writes }) => compact(writes) },
  { title: 'Bytes/s', kind: 'number', sort: 'bytes', cell: ({ bytes }) => size(bytes) },
  {
    title: 'Rule',
    kind: 'extra',
    cell: ({ rule }) => <span class="key short muted">{rule ? showKey(rule.match) : '–'}</span>,
  },
  { title: 'Hot for', kind: 'number extra muted', cell: ({ since }) => span(Date.now() - since) },
]

export function Keys({ place, summary }: PageProps) {
  const { history } = summary
  return (
    <>
      <h1 class="unseen">Hot keys of {place.app}</h1>
      <Vitals summary={summary} />
      <div class="split aside">
        <Card title="Where reads are answered">
          <Chart
            label="Reads absorbed locally and reads sent to Redis, per second"
            times={history.map(({ at }) => at)}
            lines={[
              {
                title: 'Absorbed locally',
                color: '--local',
                values: history.map(({ localHits }) => localHits),
              },
              { title: 'Sent to Redis', color: '--redis', values: history.map(({ misses }) => misses) },
            ]}
          />
        </Card>
        <Suggestions place={place} />
      </div>
      <HotKeys place={place} />
    </>
  )
}

function Suggestions({ place }: { place: Place }) {
  const { app } = place
  const path = withQuery(appPath(app, 'suggestions'), { limit: SUGGESTIONS })
  const { total = 0, suggestions = [] } = useAnswer<'suggestions'>(path, SUGGESTIONS_MS) ?? {}
  const showAll = () => amend(place, { obstacle: 'no rule', search: undefined, offset: undefined })
  return (
    <Card
      title="Hot, but no rule"
      note={total > 0 && 'cache.client reads these from Redis. Add none for locks or flags.'}
      tools={
        total > 0 && (
          <button type="button" onClick={showAll}>
            List keys
          </button>
        )
      }
    >
      <Table
        label="Suggested rules"
        rows={suggestions}
        idOf={({ match }) => match}
        steadyFor={path}
        empty="No hot key is waiting for a rule."
        columns={[
          {
            title: 'Pattern',
            kind: 'fill',
            cell: ({ match, keys, hottest }) => (
              <span class="named" title={`Such as ${showKey(hottest)}`}>
                <span class="key">{showKey(match)}</span>
                <span class="muted">{counted(keys, 'key')}</span>
              </span>
            ),
          },
          { title: 'Reads/s', kind: 'number', cell: ({ reads }) => <b>{whole(reads)}</b> },
          { title: 'Action', kind: 'number', cell: ({ match }) => <AddRule app={app} match={match} /> },
        ]}
      />
    </Card>
  )
}

function HotKeys({ place }: { place: Place }) {
  const { search, sort: asked, obstacle: filter } = Object.fromEntries(place.query)
  const sort = COLUMNS.find((column) => asked && column.sort === asked)?.sort ?? 'reads'
  const obstacle = filter === 'no rule' ? filter : undefined
  const query = { sort, search, obstacle, ...pagingOf(place) }
  const { answer, path } = usePolled<'hotKeys'>(
    useSession(),
    withQuery(appPath(place.app, 'hot-keys'), query),
  )
  if (!answer) return null
  const tools = (
    <>
      <label class="row">
        <input
          type="checkbox"
          checked={obstacle !== undefined}
          onChange={() => amend(place, { obstacle: obstacle ? undefined : 'no rule', offset: undefined })}
        />
        No rule only
      </label>
      <Search place={place} />
      <Pager place={place} total={answer.total} />
    </>
  )
  return (
    <Card title="Hottest keys" tools={tools}>
      <Table
        label="Hottest keys"
        columns={COLUMNS}
        rows={answer.keys}
        idOf={({ db, keyPrefix, key }) => JSON.stringify([db, keyPrefix, key])}
        sorting={{ place, by: sort }}
        steadyFor={path}
        empty={
          search || obstacle
            ? 'No hot key matches.'
            : 'No key is hot. One is listed at 20 reads a second across the fleet, unless its rule sets another threshold.'
        }
      />
    </Card>
  )
}
