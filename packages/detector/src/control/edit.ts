import { isDeepStrictEqual } from 'node:util'
import { HotkeepError, identityOf, parseDuration } from 'hotkeep/internal'
import { newMemberId } from 'hotkeep/protocol'
import { LIMITS } from '../base/limits.js'
import { putInFront } from './rule-order.js'
import type { Change, ControlRule, ControlState, Section } from './schema.js'

const MAX_DETAIL = 1000
const PARTS = ['rules', 'pins', 'bans', 'mode'] as const

type Controls = Pick<ControlState, (typeof PARTS)[number]>

/**
 * An operator's change, a new section of the rules file, a lost state as an instance still has it, or an action that
 * was taken `at` some time and only goes into the audit log.
 */
export type Edit =
  | Change
  | { type: 'file'; section: Section }
  | { type: 'restore'; parts: Controls }
  | { type: 'invalidate'; keys: string[]; at?: number }

export interface EditOptions {
  /** Who made the change, for the audit log. */
  by: string
  /**
   * The revision that the editor saw. If the same part (rules, pins, bans or mode) has changed since,
   * the edit is refused with `CONFLICT`. Replacing the rules requires it.
   */
  revision?: number | undefined
}

export function emptyState(app: string): ControlState {
  const changedAt = { rules: 0, pins: 0, bans: 0, mode: 0 }
  return {
    version: 1,
    app,
    revision: 0,
    id: '0'.repeat(16),
    changedAt,
    mode: null,
    rules: [],
    pins: [],
    bans: [],
    file: {},
    audit: [],
  }
}

/** The state after an edit at wall time `now`; `state` itself if the edit changes nothing. */
export function applyEdit(
  state: ControlState,
  edit: Edit,
  { by, revision: seen }: EditOptions,
  now: number,
): ControlState {
  const before = { ...state, pins: state.pins.filter(({ until }) => until > now) }
  const after = { ...before, ...outcome(before, edit, now) }
  const changed = PARTS.filter((part) => !isDeepStrictEqual(before[part], after[part]))
  if (changed.length === 0 && edit.type !== 'invalidate' && isDeepStrictEqual(before.file, after.file))
    return state

  const stale = changed.find(
    (part) => seen !== undefined && (state.changedAt[part] > seen || seen > state.revision),
  )
  if (stale) {
    throw new HotkeepError(
      'CONFLICT',
      `The ${stale} changed since revision ${seen}; the app is now at revision ${state.revision}. Read it again and redo the edit.`,
    )
  }
  checkLimits(after)
  const revision = state.revision + 1
  const id = newMemberId()
  const detail =
    edit.type === 'invalidate'
      ? quote(edit.keys)
      : changed.map((part) => describe(part, before, after)).join('; ')
  const at = (edit.type === 'invalidate' && edit.at) || now
  const entry = {
    id,
    revision,
    at,
    by: by.slice(0, 200).toWellFormed(),
    action: edit.type,
    detail: shorten(detail),
  }
  return {
    ...after,
    version: after.mode === 'off' || after.file.mode === 'off' ? 2 : 1,
    revision,
    id,
    changedAt: { ...state.changedAt, ...Object.fromEntries(changed.map((part) => [part, revision])) },
    audit: [...state.audit, entry].slice(-LIMITS.auditEntries),
  }
}

function outcome(state: ControlState, edit: Edit, now: number): Partial<ControlState> {
  // A key's full name and its masked one name the same pin or ban.
  const named = new Map(('keys' in edit ? edit.keys : []).map((key) => [identityOf(key), key]))
  const otherPins = state.pins.filter(({ key }) => !named.has(identityOf(key)))
  switch (edit.type) {
    case 'rules':
      return { rules: edit.rules }
    case 'add-rule': {
      const others = state.rules.filter(({ match }) => match !== edit.rule.match)
      return { rules: putInFront([edit.rule], others) }
    }
    case 'pin': {
      const until = now + parseDuration(edit.for, 'for')
      return { pins: [...otherPins, ...Array.from(named.values(), (key) => ({ key, until }))] }
    }
    case 'unpin':
      return { pins: otherPins }
    case 'ban':
      for (const key of state.bans) named.delete(identityOf(key))
      return { bans: [...state.bans, ...named.values()] }
    case 'unban':
      return { bans: state.bans.filter((key) => !named.has(identityOf(key))) }
    case 'mode':
      return { mode: edit.mode }
    case 'file':
      return mergeFile(state, edit.section)
    case 'restore':
      if (state.revision === 0) return edit.parts
      return createdByFileAt(state) === undefined ? {} : restoreOverFile(state, edit.parts)
    case 'invalidate':
      return {}
  }
}

/** When a rules file created the state, if nothing has changed it since. Such a state may stand in for a lost one. */
export function createdByFileAt({ revision, audit: [first] }: ControlState): number | undefined {
  return revision === 1 && first?.action === 'file' ? first.at : undefined
}

/**
 * An instance cannot say which of its controls came from an older rules file. So the pins are restored, as no file sets
 * them, and whatever stops keys from being held or reported. A rule that holds keys comes only from the current file.
 */
function restoreOverFile(state: ControlState, { mode, rules, bans, pins }: Controls): Controls {
  const inFile = new Set(state.rules.map(({ match }) => match))
  const exclusions = rules.filter(
    ({ match, local, report }) => (local === false || report === false) && !inFile.has(match),
  )
  return {
    mode: state.mode !== 'off' && (mode === 'off' || mode === 'observe') ? mode : state.mode,
    rules: [...exclusions, ...state.rules],
    bans: [...new Set([...state.bans, ...bans])],
    pins,
  }
}

/** Applies only what changed in the file, so that deploying it never undoes an unrelated edit made at run time. */
function mergeFile(state: ControlState, file: Section): Partial<ControlState> {
  const was = state.file
  const [oldBans, newBans] = [new Set(was.bans), new Set(file.bans)]
  const keptBans = state.bans.filter((key) => newBans.has(key) || !oldBans.has(key))
  return {
    file,
    mode: file.mode === was.mode ? state.mode : (file.mode ?? null),
    bans: [...new Set([...keptBans, ...[...newBans].filter((key) => !oldBans.has(key))])],
    rules: isDeepStrictEqual(was.rules, file.rules)
      ? state.rules
      : mergeRules(was.rules ?? [], file.rules ?? [], state.rules),
  }
}

/** Rules are told apart by their pattern. Those that the file never had stay in front of the file's. */
function mergeRules(was: ControlRule[], now: ControlRule[], live: ControlRule[]): ControlRule[] {
  const byMatch = (rules: ControlRule[]) => new Map(rules.toReversed().map((rule) => [rule.match, rule]))
  const [wasByMatch, nowByMatch, liveByMatch] = [byMatch(was), byMatch(now), byMatch(live)]
  return putInFront(
    live.filter(({ match }) => !wasByMatch.has(match) && !nowByMatch.has(match)),
    now.flatMap((rule) =>
      isDeepStrictEqual(wasByMatch.get(rule.match), rule) ? (liveByMatch.get(rule.match) ?? []) : rule,
    ),
  )
}

export function bytesOf({ rules, pins, bans }: ControlState): number {
  return Buffer.byteLength(JSON.stringify([rules, pins, bans]))
}

export function checkLimits(state: ControlState): void {
  const { app, rules, pins, bans } = state
  const sizes = { rules: rules.length, pins: pins.length, bans: bans.length }
  const over = (['rules', 'pins', 'bans'] as const).find((part) => sizes[part] > LIMITS[part])
  const name = JSON.stringify(app)
  if (over)
    throw new HotkeepError('LIMIT', `${name} would have ${sizes[over]} ${over}; the limit is ${LIMITS[over]}`)
  if (bytesOf(state) > LIMITS.controlBytes) {
    throw new HotkeepError(
      'LIMIT',
      `The rules, pins and bans of ${name} would take more than ${LIMITS.controlBytes} bytes`,
    )
  }
}

function describe(part: (typeof PARTS)[number], before: ControlState, after: ControlState): string {
  if (part === 'mode') return `mode: ${before.mode ?? 'unset'} to ${after.mode ?? 'unset'}`
  const textsOf = (state: ControlState) =>
    part === 'pins'
      ? state.pins.map(({ key, until }) => `${JSON.stringify(key)} until ${new Date(until).toISOString()}`)
      : state[part].map((item) => JSON.stringify(item))
  const [old, current] = [new Set(textsOf(before)), new Set(textsOf(after))]
  const added = [...current].filter((text) => !old.has(text))
  const removed = [...old].filter((text) => !current.has(text))
  const lists = Object.entries({ added, removed }).filter(([, texts]) => texts.length > 0)
  return `${part}: ${lists.map(([verb, texts]) => `${verb} ${texts.join(', ')}`).join('; ') || 'reordered'}`
}

function quote(keys: string[]): string {
  return keys.map((key) => JSON.stringify(key)).join(', ')
}

function shorten(text: string): string {
  return text.length > MAX_DETAIL ? `${text.slice(0, MAX_DETAIL - 1).toWellFormed()}…` : text
}
