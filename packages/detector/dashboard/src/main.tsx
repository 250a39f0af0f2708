import { render } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { ApiClient } from '../../src/api/client.js'
import { SignIn } from './pages/sign-in.js'
import { usePolled } from './polling.js'
import { type Session, SessionContext } from './session.js'
import { Shell } from './shell.js'
import { restoreTheme } from './theme.js'

const TOKEN = 'hotkeep.token'
const TOAST_MS = 5000

interface Toast {
  text: string
  failed: boolean
}

/** The token lasts as long as the tab, and is no cookie, so no other page can make the browser send it. */
function Root() {
  const [signIn, setSignIn] = useState({ token: sessionStorage.getItem(TOKEN) ?? undefined, count: 0 })
  const setToken = (token: string | undefined) => {
    if (token) sessionStorage.setItem(TOKEN, token)
    else sessionStorage.removeItem(TOKEN)
    setSignIn({ token, count: signIn.count + 1 })
  }
  // A new key forgets all that was read with the old token.
  return <Dashboard key={signIn.count} token={signIn.token} setToken={setToken} />
}

function Dashboard({
  token,
  setToken,
}: {
  token: string | undefined
  setToken(token: string | undefined): void
}) {
  const api = useMemo(() => new ApiClient(new URL('.', location.href), 'dashboard', token), [token])
  const [paused, setPaused] = useState(false)
  const [epoch, setEpoch] = useState(0)
  const [toast, setToast] = useState<Toast>()
  const status = usePolled<'status'>({ api, paused, epoch }, 'api/status')

  const act: Session['act'] = async (done, action) => {
    const told = await action().then(
      () => ({ text: done, failed: false }),
      (error) => ({ text: error.message, failed: true }),
    )
    setToast(told)
    setEpoch((last) => last + 1)
    if (!told.failed) setTimeout(() => setToast((shown) => (shown === told ? undefined : shown)), TOAST_MS)
    return !told.failed
  }

  if (status.error?.code === 'UNAUTHORIZED')
    return <SignIn wasRefused={token !== undefined} onToken={setToken} />
  if (!status.answer && !status.error) return null
  return (
    <SessionContext.Provider value={{ api, paused, epoch, act, mayWrite: status.answer?.access === 'write' }}>
      <Shell status={status} onPause={setPaused} onSignOut={token ? () => setToken(undefined) : undefined} />
      <div class="toasts" role="status">
        {toast && (
          <div class={toast.failed ? 'toast failed' : 'toast'}>
            <span>{toast.text}</span>
            <button type="button" onClick={() => setToast(undefined)}>
              Dismiss
            </button>
          </div>
        )}
      </div>
    </SessionContext.Provider>
  )
}

restoreTheme()
render(<Root />, document.body)
