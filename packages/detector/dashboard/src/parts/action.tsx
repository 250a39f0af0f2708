import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import type { Answers } from '../../../src/api/answers.js'
import { type ApiClient, appPath } from '../../../src/api/client.js'
import { counted } from '../../../src/text/figures.js'
import { showKey } from '../../../src/text/key-text.js'
import { useSession } from '../session.js'

/** The path under the app, the body, and a method other than POST. */
type Request = [path: string, body: object, method?: string]

interface ActionProps {
  app: string
  request: Request | ((api: ApiClient) => Promise<Request>)
  /** What to tell the user once it is done. */
  done: string
  /** A question to ask first. */
  warning?: string
  /** The accessible name, where the text alone does not say what it acts on. */
  label?: string
  primary?: boolean
  disabled?: boolean
  /** Enter in a field of the form around it presses it. */
  submits?: boolean
  onDone?(control: Answers['control']): void
  children: ComponentChildren
}

/** A button that changes production. */
export function Action({
  app,
  request,
  done,
  warning,
  label,
  primary,
  disabled,
  submits,
  onDone,
  children,
}: ActionProps) {
  const { api, act, mayWrite } = useSession()
  const [busy, setBusy] = useState(false)
  const run = async () => {
    if (busy || (warning && !confirm(warning))) return
    const send = async () => {
      const [path, body, method = 'POST'] = Array.isArray(request) ? request : await request(api)
      const answer = await api.call<'control'>(appPath(app, path), method, body)
      onDone?.(answer)
      return answer.notes?.map(({ key, note }) => `${showKey(key)}: ${note}`)
    }
    setBusy(true)
    await act(done, send)
    setBusy(false)
  }
  return (
    <button
      type={submits ? 'submit' : 'button'}
      class={primary ? 'primary' : ''}
      disabled={disabled || !mayWrite}
      title={mayWrite ? undefined : 'This token is read-only'}
      aria-label={label}
      aria-busy={busy}
      onClick={run}
    >
      {children}
    </button>
  )
}

/** The suggestion is for keys with no rule, so it must not replace one that was added since the page was drawn. */
export function AddRule({ app, match }: { app: string; match: string }) {
  const shown = showKey(match)
  const add = async (api: ApiClient): Promise<Request> => {
    const { rules } = await api.call<'control'>(appPath(app, 'control'))
    if (rules.some((rule) => rule.match === match)) throw new Error(`There is already a rule for ${shown}.`)
    return ['rules', { match }]
  }
  return (
    <Action app={app} request={add} done={`Added a rule for ${shown}`} label={`Add rule ${shown}`} primary>
      Add rule
    </Action>
  )
}

const VERBS = {
  unpin: ['Unpin', 'Unpinned'],
  ban: ['Ban', 'Banned'],
  unban: ['Lift ban', 'Lifted the ban on'],
  invalidate: ['Invalidate', 'Invalidated'],
}

interface KeysProps {
  app: string
  keys: string[]
}

function named(keys: string[]): string {
  return keys.length === 1 ? showKey(keys[0] as string) : counted(keys.length, 'key')
}

export function KeyAction({ app, keys, verb }: KeysProps & { verb: keyof typeof VERBS }) {
  const [text, done] = VERBS[verb]
  const warning = `Ban ${named(keys)}? Every read will go to Redis.`
  return (
    <Action
      app={app}
      request={[verb, { keys }]}
      done={`${done} ${named(keys)}`}
      disabled={keys.length === 0}
      {...(verb === 'ban' && { warning })}
    >
      {text}
    </Action>
  )
}

export function UnpinAll({ app, keys }: KeysProps) {
  return (
    <Action
      app={app}
      request={['unpin', { keys }]}
      done={`Unpinned ${named(keys)}`}
      warning={`Unpin ${named(keys)}?`}
      disabled={keys.length === 0}
    >
      Unpin all
    </Action>
  )
}

const PIN_TIMES = ['15m', '1h', '6h', '1d', '7d']

export function PinAction({ app, keys }: KeysProps) {
  const [time, setTime] = useState('1h')
  return (
    <span class="joined">
      <Action
        app={app}
        request={['pin', { keys, for: time }]}
        done={`Pinned ${named(keys)} for ${time}`}
        disabled={keys.length === 0}
      >
        Pin
      </Action>
      <select
        aria-label="How long to pin"
        value={time}
        onChange={(event) => setTime(event.currentTarget.value)}
      >
        {PIN_TIMES.map((each) => (
          <option key={each} value={each}>
            for {each}
          </option>
        ))}
      </select>
    </span>
  )
}
