import { seededRandom } from '@hotkeep/testkit'
import { expect, test } from 'vitest'
import { digestOf, identityOf, looksLikeCredential, maskedName } from '../../src/protocol/credentials.js'
import { keyId } from '../../src/protocol/keys.js'

const UUID = '3f2b8c1e-9d4a-4e7b-a1c5-0b6d7e8f9a21'
const RANDOM = 'x9Zq4LmT0bVw7KcY2nRs8HdJ'
const rule = (match, fullNames = false) => ({ match, fullNames })

test.each([
  ['sess:abc', 'sess:'],
  [`sess:${UUID}`, 'sess:'],
  ['shop:session:42:cart', 'shop:session:'],
  ['PHPREDIS_SESSION:abc', 'PHPREDIS_SESSION:'],
  ['spring:session:sessions:1', 'spring:session:'],
  ['refresh_token/abc', 'refresh_token/'],
  ['accessToken:abc', 'accessToken:'],
  ['adminSession:abc', 'adminSession:'],
  ['adminSession:abc:token:1', 'adminSession:'],
  ['rate:api-key:abc:minute', 'rate:api-key:'],
  [`${UUID}:session:data`, ''],
  [`reset:${RANDOM}`, 'reset:'],
  [`sk_live_${RANDOM}`, 'sk_live_'],
  [`${RANDOM}:token:1`, ''],
  ['link:5d41402abc4b2a76b9719d911017c592', 'link:'],
  ['user:ada@example.com', 'user:'],
  ['user:ada.lovelace+shop@mail.example.co.uk:cart', 'user:'],
  ["{o'brien@example.ie}:cart", '{'],
  ['login/12345@163.com', 'login/'],
  ['用户:张三@例子.中国', '用户:'],
  ['page:/find?mail=ada%40example.com', 'page:/'],
  ['ada@example.com:session:1', ''],
  ['img@2x.png:ada@example.com', 'img@2x.png:'],
  [keyId(Buffer.concat([Buffer.from('raw:'), Buffer.alloc(32, 0xfe)])), 'raw:'],
])('%j leaves the process as %j and a digest', (key, start) => {
  const name = maskedName(key, undefined)
  expect(name).toBe(start + digestOf(key))
  expect([looksLikeCredential(key), looksLikeCredential(name)]).toEqual([true, true])
  expect([maskedName(name, undefined), identityOf(name)]).toEqual([name, identityOf(key)])
})

test.each([
  'product:42',
  `order:${UUID}`,
  `order_${UUID.toUpperCase()}_items`,
  'hk:@lock:1:{example.com}',
  'npm:@scope/name.js',
  'pkg@1.2.3',
  'pkg@1.2.3-beta.rc',
  'cdn:/pkg@v2.0.1.min.js',
  'pkg@latest',
  'img@2x.png',
  'img@1.5x.webp',
  'obsession:perfume',
  'author:42',
  'inside:1',
  'tokenizer:en',
  'stats:sessions',
  'page:/blog/how-to-cook-10-eggs-in-2024-or-later',
  'query:getUserProfileByIdAndLanguage:42',
  'product_recommendations_for_user_1234567890',
  'metrics:2027-01-02T10:00:00.000Z',
  '商品:推荐列表:1234567890123456789',
])('%j keeps its name', (key) => {
  expect([looksLikeCredential(key), maskedName(key, undefined), identityOf(key)]).toEqual([false, key, key])
})

test('a rule vouches for random ids, and for a namespace only if it asks for full names', () => {
  expect(maskedName(`user:${RANDOM}`, rule('user:*'))).toBe(`user:${RANDOM}`)
  expect(maskedName('sess:abc', rule('*'))).toMatch(/^sess:~sha256-[0-9a-f]{16}$/)
  expect(maskedName('sess:abc', rule('sess:*', true))).toBe('sess:abc')
  expect(maskedName('token:prices', rule('token:prices'))).toBe('token:prices')
})

test('only a rule that asks for full names lets an e-mail address out', () => {
  const key = 'user:ada@example.com'
  expect(maskedName(key, rule('user:*'))).toBe(`user:${digestOf(key)}`)
  expect(maskedName(key, rule('user:*', true))).toBe(key)
})

test('a masked name still matches its rule, so that detectors count it by the right threshold', () => {
  const key = 'apikey:abc:minute'
  expect(maskedName(key, rule('apikey:*:minute'))).toBe(`apikey:${digestOf(key)}:minute`)
})

const DIGITS = '0123456789'
const LOWER = 'abcdefghijklmnopqrstuvwxyz'
const BASE_62 = DIGITS + LOWER + LOWER.toUpperCase()

test.each([
  ['hexadecimal', `${DIGITS}abcdef`, 32, 1],
  ['base 36', DIGITS + LOWER, 26, 0.98],
  ['base 62', BASE_62, 32, 1],
  ['base 64', `${BASE_62}-_`, 21, 0.95],
  ['base 64', `${BASE_62}-_`, 32, 0.995],
  ['base 64', `${BASE_62}+/`, 43, 0.999],
])(
  'random text in %s (%s) of %i characters is found at a rate of %f or more',
  (_, alphabet, length, least) => {
    const random = seededRandom(1)
    const draw = () => Array.from({ length }, () => alphabet[Math.floor(random() * alphabet.length)]).join('')
    const found = Array.from({ length: 5000 }, draw).filter((id) => looksLikeCredential(`k:${id}`))
    expect(found.length / 5000).toBeGreaterThanOrEqual(least)
  },
)
