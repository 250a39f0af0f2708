// A forum's feed, whose reads depend on each other. After a rate limiter's transaction it reads a channel's
// ranking, whether the user is banned there, and the user's inbox; then the ranked posts, the channel's
// details and a quota. Votes change the ranking, and edits change the posts.
import { seededRandom, zipf } from '@hotkeep/testkit'
import { inThousands } from '../contenders/local.js'
import { check } from '../harness/checks.js'
import { checkCounts, PAGES_PER_WHOLE_CHECK, type Page, range, Versions, wrong } from './page.js'

const CHANNELS = 1500
const POSTS_PER_CHANNEL = 16
const USERS = 20_000
const SHOWN = 10
const [CHANNEL_EXPONENT, USER_EXPONENT] = [1.15, 0.7]
const [PAGES_PER_VOTE, PAGES_PER_EDIT] = [25, 80]
/** A channel bans the users whose number, modulo this, is its own. */
const BAN_STRIDE = 1000
const QUOTA = 'quota:adverts'

// The braces keep a channel's posts in one slot, so that MGET works on a Cluster.
const postKey = (id: number) => `post:{${channelOf(id)}}:${id}`
const channelOf = (id: number) => Math.floor(id / POSTS_PER_CHANNEL)
const postsOf = (channel: number) => range(POSTS_PER_CHANNEL).map((at) => channel * POSTS_PER_CHANNEL + at)
const detailsOf = (channel: number) => ({ name: `channel ${channel}`, about: 'What it is for. '.repeat(12) })

/** Most posts have 100 to 700 bytes, and one in 13 has 4 kB. */
function postOf(id: number, version: number) {
  const sentences = id % 13 === 0 ? 160 : 2 + (id % 25)
  return { id, version, author: `user ${id % 997}`, text: 'A sentence of this post. '.repeat(sentences) }
}

export const feed: Page = {
  description: 'a page of another shape, to show that the gain is not peculiar to the shop',
  rules: ['ranking:*', 'banned:*', 'post:*', 'channel:*', 'quota:*'].map((match) => ({ match })),
  glideKb: 1200,
  warmPages: 12_000,
  counter: { key: QUOTA, changesPerSecond: 20 },

  async stock(client, scale) {
    const channels = range(CHANNELS * scale)
    await inThousands(range(USERS * scale), (user) => client.set(`inbox:${user}`, user % 7))
    await inThousands(channels.flatMap(postsOf), (id) =>
      client.set(postKey(id), JSON.stringify(postOf(id, 0))),
    )
    await inThousands(channels, (channel) => {
      const banned = range(USERS / BAN_STRIDE).map((nth) => nth * BAN_STRIDE + (channel % BAN_STRIDE))
      return Promise.all([
        client.hset(`channel:${channel}`, detailsOf(channel)),
        client.sadd(`banned:${channel}`, banned),
        client.zadd(`ranking:${channel}`, ...postsOf(channel).flatMap((id) => [0, id])),
      ])
    })
  },

  open(store, scale) {
    const random = seededRandom(41)
    const drawChannel = zipf(CHANNELS * scale, CHANNEL_EXPONENT, random)
    const drawUser = zipf(USERS * scale, USER_EXPONENT, random)
    const versions = new Versions(CHANNELS * scale * POSTS_PER_CHANNEL)
    let pages = 0

    return async () => {
      const number = pages++
      const [channel, user] = [drawChannel(), drawUser()]
      const chosen = channel * POSTS_PER_CHANNEL + Math.floor(random() * POSTS_PER_CHANNEL)
      const requests = await store.limitByMulti(`limit:${user}`)
      const [ranking, isBanned, unread] = await Promise.all([
        store.top(`ranking:${channel}`, SHOWN),
        store.sismember(`banned:${channel}`, String(user)),
        store.get(`inbox:${user}`),
      ])
      const ids = ranking.map(Number)
      if (ids.length !== SHOWN || ids.some((id) => channelOf(id) !== channel))
        wrong(`ranking ${channel}`, ranking)
      const oldest = ids.map((id) => versions.confirmed(id))
      const [texts, details, quota] = await Promise.all([
        store.mget(ids.map(postKey)),
        store.hgetall(`channel:${channel}`),
        store.get(QUOTA),
      ])
      const posts = texts.map((text): ReturnType<typeof postOf> | null => JSON.parse(String(text)))

      checkCounts(requests, quota)
      if (isBanned !== (user % BAN_STRIDE === channel % BAN_STRIDE))
        wrong(`the ban of user ${user}`, isBanned)
      if (unread !== String(user % 7)) wrong(`inbox ${user}`, unread)
      if (details.name !== `channel ${channel}`) wrong(`channel ${channel}`, details)
      let staleReads = 0
      for (const [place, id] of ids.entries()) {
        const post = posts[place]
        if (post?.id !== id || !versions.wasSent(id, post.version)) wrong(`post ${id}`, post)
        if (post.version < (oldest[place] as number)) staleReads++
      }
      if (number % PAGES_PER_WHOLE_CHECK === 0) {
        const expected = ids.map((id, place) => postOf(id, Number(posts[place]?.version)))
        check([details, posts], [detailsOf(channel), expected])
      }

      if (number % PAGES_PER_VOTE === 0) await store.zadd(`ranking:${channel}`, number, String(chosen))
      if (number % PAGES_PER_EDIT === 1) {
        await versions.write(chosen, (version) =>
          store.set(postKey(chosen), JSON.stringify(postOf(chosen, version))),
        )
      }
      return staleReads
    }
  },
}
