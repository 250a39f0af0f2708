import type { PastEpisode } from '../../../src/api/answers.js'
import { appPath, withQuery } from '../../../src/api/client.js'
import { span, whole } from '../../../src/text/figures.js'
import { Card } from '../parts/card.js'
import { KeyLink, Moment, Sparkline, State } from '../parts/cells.js'
import { Pager, Search } from '../parts/list-tools.js'
import { type Column, Table } from '../parts/table.js'
import { type Place, pagingOf } from '../place.js'
import { useAnswer } from '../polling.js'
import { useSession } from '../session.js'
import type { PageProps } from './page.js'

const COLUMNS: Column<PastEpisode>[] = [
  { title: 'Key', kind: 'fill', cell: (named) => <KeyLink named={named} /> },
  {
    title: 'Peak reads/s',
    kind: 'number',
    sort: 'peakReads',
    cell: ({ peakReads }) => <b>{whole(peakReads)}</b>,
  },
  {
    title: 'Its last minute',
    kind: 'extra',
    cell: ({ history }) => <Sparkline history={history} label="Reads" />,
  },
  { title: 'State', kind: 'extra', cell: ({ obstacle }) => <State obstacle={obstacle} /> },
  { title: 'Lasted', kind: 'number', cell: ({ since, until }) => span(until - since) },
  { title: 'Ended', kind: 'number', sort: 'until', cell: ({ until }) => <Moment at={until} /> },
]

export function EpisodeTable(props: {
  episodes: PastEpisode[]
  empty: string
  sorting?: { place: Place; by: string }
}) {
  const { episodes, ...rest } = props
  const idOf = ({ db, keyPrefix, key, since }: PastEpisode) => JSON.stringify([db, keyPrefix, key, since])
  return <Table label="Episodes" columns={COLUMNS} rows={episodes} idOf={idOf} {...rest} />
}

export function Episodes({ place }: PageProps) {
  const { api, act } = useSession()
  const search = place.query.get('search') ?? undefined
  const sort = place.query.get('sort') === 'peakReads' ? 'peakReads' : 'until'
  const answer = useAnswer<'episodes'>(
    withQuery(appPath(place.app, 'episodes'), { search, sort, ...pagingOf(place) }),
  )
  if (!answer) return null

  // A plain link could not carry the token.
  const download = async () => {
    const file = await (await api.fetch(appPath(place.app, 'episodes.csv'))).blob()
    const href = URL.createObjectURL(file)
    Object.assign(document.createElement('a'), {
      href,
      download: `hotkeep-${place.app}-episodes.csv`,
    }).click()
    setTimeout(() => URL.revokeObjectURL(href), 60_000)
  }
  const tools = (
    <>
      <Search place={place} />
      <Pager place={place} total={answer.total} />
      <button type="button" onClick={() => act('Exported every episode', download)}>
        Export CSV
      </button>
    </>
  )
  return (
    <Card
      title="Past episodes"
      note="Keys that were hot and have cooled: the newest and the hottest that this detector has seen."
      tools={tools}
    >
      <EpisodeTable
        episodes={answer.episodes}
        sorting={{ place, by: sort }}
        empty={search ? 'No episode matches.' : 'No key has cooled yet.'}
      />
    </Card>
  )
}
