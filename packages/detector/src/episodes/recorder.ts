import { Problems } from 'hotkeep/protocol'
import { z } from 'zod'
import type { StateDir } from '../base/state-dir.js'
import { validate } from '../base/validate.js'
import { type HotKeyView, OBSTACLES } from '../base/views.js'
import type { Detector } from '../detector.js'
import { Episodes, MAX_EPISODES } from './episodes.js'

/** The least time between two saves, since keys may cool every second and the file may have megabytes. */
const SAVE_GAP_MS = 30_000
/** Keys of one app, the hottest first, whose episodes end with the detector. */
const KEPT_AT_CLOSE = 200

const episode = z.object({
  app: z.string(),
  db: z.int(),
  keyPrefix: z.string(),
  key: z.string(),
  since: z.int().min(0).max(8e15),
  until: z.int().min(0).max(8e15),
  peakReads: z.number(),
  history: z.array(z.number()),
  rule: z.string().nullable(),
  obstacle: z.enum(OBSTACLES).nullable(),
})
const file = z.object({ version: z.literal(1), episodes: z.array(episode).max(MAX_EPISODES) })

/** Notes a detector's episodes, and keeps them in its state directory. */
export class Recorder {
  readonly episodes: Episodes
  readonly problems: Problems
  readonly #detector: Detector
  readonly #dir: StateDir
  #hasNews = false
  #savedAt = Number.NEGATIVE_INFINITY
  #saving: Promise<void> = Promise.resolve()
  #closed = false

  static async open(detector: Detector, dir: StateDir): Promise<Recorder> {
    const [saved] = await dir.load(/^episodes\.json$/, (text) =>
      validate(file, JSON.parse(text), 'INVALID_STATE'),
    )
    return new Recorder(detector, dir, new Episodes(saved?.episodes))
  }

  private constructor(detector: Detector, dir: StateDir, episodes: Episodes) {
    this.episodes = episodes
    this.problems = new Problems(detector.log)
    this.#detector = detector
    this.#dir = dir
    detector.on('hot', (view) => episodes.begin(view))
    detector.on('cooled', (view) => this.#end(view))
    detector.on('sample', () => {
      if (!this.#closed && performance.now() - this.#savedAt >= SAVE_GAP_MS) this.#save()
    })
  }

  /** A spike that is still on is the one that somebody will ask about, so it is saved as far as it has come. */
  close(): Promise<void> {
    this.#closed = true
    for (const { app } of this.#detector.apps())
      for (const view of this.#detector.hotKeys(app, { limit: KEPT_AT_CLOSE }).keys) this.#end(view)
    this.#save()
    return this.#saving
  }

  #end(view: HotKeyView): void {
    this.episodes.add(view, Date.now())
    this.#hasNews = true
  }

  #save(): void {
    if (!this.#hasNews) return
    this.#hasNews = false
    this.#savedAt = performance.now()
    const write = () => this.#dir.save('episodes.json', { version: 1, episodes: this.episodes.all() })
    this.#saving = this.#saving.then(async () => {
      if (!(await this.problems.watch('Cannot save past episodes on disk', write))) this.#hasNews = true
    })
  }
}
