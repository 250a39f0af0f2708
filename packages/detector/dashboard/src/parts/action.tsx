import type { ComponentChildren } from 'preact'
import { useState } from 'preact/hooks'
import { type ApiClient, appPath } from '../../../src/api/client.js'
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
  onDone?(): void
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
  onDone,
  children,
}: ActionProps) {
  const { api, act, mayWrite } = useSession()
  const [busy, setBusy] = useState(false)
  const run = async () => {
    if (busy || (warning && !confirm(warning))) return
    const send = async () => {
      const [path, body, method = 'POST'] = Array.isArray(request) ? request : await request(api)
      await api.call(appPath(app, path), method, body)
    }
    setBusy(true)
    if (await act(done, send)) onDone?.()
    setBusy(false)
  }
  return (
    <button
      type="button"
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

/** The rule goes last: it is for keys that have none, and must not overrule a narrower `local: false`. */
export function AddRule({ app, match }: { app: string; match: string }) {
  const shown = showKey(match)
  const append = async (api: ApiClient): Promise<Request> => {
    const { revision, rules } = await api.call<'control'>(appPath(app, 'control'))
    const isNew = rules.every((rule) => rule.match !== match)
    return ['rules', { revision, rules: isNew ? [...rules, { match }] : rules }, 'PUT']
  }
  return (
    <Action app={app} request={append} done={`Added a rule for ${shown}`} label={`Add rule ${shown}`} primary>
      Add rule
    </Action>
  )
}

const VERBS = {
  unpin: ['Unpin', 'Unpinned'],
  ban: ['Ban', 'Banned'],
  unban: ['Lift ban', 'Lifted the ban on'],
}

export function KeyAction({ app, name, verb }: { app: string; name: string; verb: keyof typeof VERBS }) {
  const [text, done] = VERBS[verb]
  const warning = `Ban ${showKey(name)}? Every read of it will go to Redis.`
  return (
    <Action
      app={app}
      request={[verb, { keys: [name] }]}
      done={`${done} ${showKey(name)}`}
      disabled={name === ''}
      {...(verb === 'ban' && { warning })}
    >
      {text}
    </Action>
  )
}

const PIN_TIMES = ['15m', '1h', '6h', '1d', '7d']

/** All that can be done to one key. */
export function KeyActions(props: { app: string; name: string; pinned?: boolean; banned?: boolean }) {
  const { app, name, pinned, banned } = props
  const [time, setTime] = useState('1h')
  const common = { app, disabled: name === '' }
  return (
    <span class="row">
      {pinned ? (
        <KeyAction app={app} name={name} verb="unpin" />
      ) : (
        <span class="joined">
          <Action
            {...common}
            request={['pin', { keys: [name], for: time }]}
            done={`Pinned ${showKey(name)} for ${time}`}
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
      )}
      <KeyAction app={app} name={name} verb={banned ? 'unban' : 'ban'} />
      <Action {...common} request={['invalidate', { keys: [name] }]} done={`Invalidated ${showKey(name)}`}>
        Invalidate
      </Action>
    </span>
  )
}
