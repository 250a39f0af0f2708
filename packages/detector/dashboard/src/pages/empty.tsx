const setUp = (app: string) => `import { Redis } from 'ioredis'
import { createHotCache } from 'hotkeep'

const cache = createHotCache(new Redis(url), {
  app: '${app}',
  rules: [{ match: 'product:*' }],
})
export const redis = cache.client`

export function Empty({ app }: { app: string }) {
  return (
    <section class="card empty">
      <h1>{app ? `No instance of ${app} is reporting` : 'Waiting for the first instance'}</h1>
      <p>Wrap your app's client, and it appears here within seconds.</p>
      <pre>{setUp(app || 'shop')}</pre>
      <h2>Is it running already?</h2>
      <ul>
        <li>
          Check that it uses the same Redis as the detector's <code>--redis</code>.
        </li>
        <li>
          Check that its Redis user may publish and subscribe. If not, <code>cache.stats().fleetProblem</code>{' '}
          says so.
        </li>
      </ul>
      <h2>Not ready to change the app?</h2>
      <p>
        <code>hotkeep-detector replay FILE</code> finds the hot keys in recorded{' '}
        <code>redis-cli MONITOR</code> output.
      </p>
    </section>
  )
}
