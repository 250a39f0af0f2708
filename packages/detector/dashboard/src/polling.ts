import { useEffect, useState } from 'preact/hooks'
import type { Answers } from '../../src/api/answers.js'
import type { ApiError } from '../../src/api/client.js'
import { type Session, useSession } from './session.js'

export interface Polled<Answer> {
  /** The last good answer. It stays through failures, and while another query of the same list is on its way. */
  answer?: Answer | undefined
  /** The path that `answer` came from. */
  path?: string | undefined
  error?: ApiError | undefined
}

/** Asks again after each answer, so requests never pile up, and a hidden tab asks nothing. */
export function usePolled<Name extends keyof Answers>(
  { api, paused, epoch }: Pick<Session, 'api' | 'paused' | 'epoch'>,
  path: string,
  everyMs = 1000,
): Polled<Answers[Name]> {
  const [polled, setPolled] = useState<Polled<Answers[Name]>>({})
  useEffect(() => {
    let timer: number | undefined
    let isCurrent = true
    const poll = async () => {
      if (!document.hidden) {
        const news = await api.call<Name>(path).then(
          (answer) => ({ answer, path, error: undefined }),
          (error) => ({ error }),
        )
        if (!isCurrent) return
        setPolled((last) => ({ ...last, ...news }))
      }
      if (!paused) timer = window.setTimeout(poll, document.hidden ? 500 : everyMs)
    }
    void poll()
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [api, path, everyMs, paused, epoch])
  return polled
}

export function useAnswer<Name extends keyof Answers>(
  path: string,
  everyMs?: number,
): Answers[Name] | undefined {
  return usePolled<Name>(useSession(), path, everyMs).answer
}
