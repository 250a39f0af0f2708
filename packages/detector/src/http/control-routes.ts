import type { Rule } from 'hotkeep/internal'
import { MAX_LISTED_KEYS } from 'hotkeep/protocol'
import { z } from 'zod'
import { type Answers, key } from '../api/answers.js'
import { pageOf, paging } from '../api/paging.js'
import { LIMITS } from '../base/limits.js'
import { type Change, mode, rule } from '../control/schema.js'
import type { ControlView } from '../control/steering.js'
import { toApiKey } from '../text/api-key.js'
import { withApiKey } from './key-routes.js'
import { APP, type Call, route } from './route.js'
import { notesOn, typedKeys } from './typed-keys.js'

const keys = (most: number) => z.array(key).min(1).max(most)

function answerOf(control: ControlView): Answers['control'] {
  return { ...control, pins: control.pins.map(withApiKey), bans: control.bans.map(toApiKey) }
}

async function apply({ detector, app, by }: Call<unknown>, change: Change, revision?: number) {
  return answerOf(await detector.change(app, change, { by, revision }))
}

async function applyToKeys(call: Call<unknown>, change: Extract<Change, { keys: string[] }>) {
  const keys = typedKeys(call, change.type, change.keys)
  const notes = notesOn(call, change.type, keys)
  return { ...(await apply(call, { ...change, keys })), notes }
}

function keysRoute(type: 'unpin' | 'ban' | 'unban', summary: string) {
  return route({
    id: type,
    method: 'post',
    path: `${APP}/${type}`,
    summary,
    input: z.strictObject({ keys: keys(LIMITS.pins) }),
    answer: 'control',
    handle: (call) => applyToKeys(call, { type, ...call.input }),
  })
}

/** What operators can set and do. */
export const CONTROL_ROUTES = [
  route({
    id: 'getControl',
    method: 'get',
    path: `${APP}/control`,
    summary: 'The rules, pins, bans and mode that operators have set',
    answer: 'control',
    handle: ({ detector, app }) => answerOf(detector.control(app)),
  }),
  route({
    id: 'listRules',
    method: 'get',
    path: `${APP}/rules`,
    summary: "The detectors' rules, and those in the instances' own code",
    answer: 'rules',
    handle({ detector, app }) {
      const users = new Map<Rule[], number>()
      for (const { rules } of detector.instances(app)) users.set(rules, (users.get(rules) ?? 0) + 1)
      const { revision, rules } = detector.control(app)
      return {
        revision,
        rules,
        instanceRules: Array.from(users, ([rules, instances]) => ({ instances, rules })),
      }
    },
  }),
  route({
    id: 'addRule',
    method: 'post',
    path: `${APP}/rules`,
    summary:
      'Put a rule first, in place of any with the same pattern, but behind exclusions that it overlaps',
    input: rule,
    answer: 'control',
    createsApp: true,
    handle: (call) => apply(call, { type: 'add-rule', rule: call.input }),
  }),
  route({
    id: 'replaceRules',
    method: 'put',
    path: `${APP}/rules`,
    summary: 'Replace the rules, unless somebody has changed them since they were read',
    input: z.strictObject({
      rules: z.array(rule).max(LIMITS.rules),
      revision: z.int().min(0).describe('The revision that came with the rules; 0 for a new app.'),
    }),
    answer: 'control',
    createsApp: true,
    handle: (call) => apply(call, { type: 'rules', rules: call.input.rules }, call.input.revision),
  }),
  route({
    id: 'pin',
    method: 'post',
    path: `${APP}/pin`,
    summary: 'Keep keys hot for a time, whatever their rate',
    input: z.strictObject({
      keys: keys(LIMITS.pins),
      for: z.string().default('1h').describe('A duration with a unit, up to 90d.'),
    }),
    answer: 'control',
    handle: (call) => applyToKeys(call, { type: 'pin', ...call.input }),
  }),
  keysRoute('unpin', 'End pins'),
  keysRoute('ban', 'Keep keys from being held'),
  keysRoute('unban', 'Lift bans'),
  route({
    id: 'setMode',
    method: 'put',
    path: `${APP}/mode`,
    summary: "Set every instance's mode; null gives each its own again",
    input: z.strictObject({ mode: mode.nullable() }),
    answer: 'control',
    handle: (call) => apply(call, { type: 'mode', ...call.input }),
  }),
  route({
    id: 'invalidate',
    method: 'post',
    path: `${APP}/invalidate`,
    summary: 'Drop every copy of some keys, and their getOrLoad entries',
    input: z.strictObject({ keys: keys(MAX_LISTED_KEYS) }),
    answer: 'invalidated',
    async handle(call) {
      const { detector, app, input, by } = call
      await detector.invalidate(app, typedKeys(call, 'invalidate', input.keys), { by })
      return { invalidated: input.keys.length }
    },
  }),
  route({
    id: 'listAudit',
    method: 'get',
    path: `${APP}/audit`,
    summary: 'Who changed what, newest first',
    input: z.strictObject(paging),
    answer: 'audit',
    handle({ detector, app, input }) {
      const entries = detector.audit(app)
      return { total: entries.length, entries: pageOf(entries, input) }
    },
  }),
]
