import { expect, test } from 'vitest'
import { applyEdit, emptyState } from '../src/control/edit.js'

const edited = (...edits) =>
  edits.reduce((state, edit) => applyEdit(state, edit, { by: 'ana' }, 0), emptyState('shop')).rules
const hidden = { match: 'user:ip:*', report: false, local: false }
const lock = { match: '*:lock', local: false }
const users = { match: 'user:*' }

test.each([
  ['stays behind a narrower rule that hides names', [hidden], users, [hidden, users]],
  ['stays behind an overlapping rule that holds nothing', [lock], users, [lock, users]],
  ['goes before a rule that it does not overlap', [hidden], { match: 'a:*' }, [{ match: 'a:*' }, hidden]],
  [
    'still goes before the rules that it is meant to overrule',
    [{ match: '*' }, hidden],
    { ...users, local: false },
    [hidden, { ...users, local: false }, { match: '*' }],
  ],
  [
    'hides its names too, if a wider rule hid them all',
    [hidden],
    { match: 'user:ip:10.*' },
    [{ match: 'user:ip:10.*', report: false, local: true }, hidden],
  ],
  ['can make an exception to a wider local: false', [lock], { match: 'a:lock' }, [{ match: 'a:lock' }, lock]],
  [
    'stops the holding of hidden keys, and keeps them hidden',
    [{ ...hidden, local: true }],
    { ...users, local: false },
    [
      { ...users, local: false, report: false },
      { ...hidden, local: true },
    ],
  ],
  [
    'moves no rule that holds keys past one that forbids it',
    [
      { match: 'user:ip:a:*', local: false },
      { ...hidden, local: true },
    ],
    { match: '*:b' },
    [{ match: 'user:ip:a:*', local: false }, { ...hidden, local: true }, { match: '*:b' }],
  ],
  ['replaces a rule with the same pattern', [hidden], { match: hidden.match }, [{ match: hidden.match }]],
])('an added rule %s', (_, rules, rule, expected) => {
  expect(edited({ type: 'rules', rules }, { type: 'add-rule', rule })).toEqual(expected)
})

test("a change to the rules file leaves an added rule behind the file's rule that hides names", () => {
  const file = (...rules) => ({ type: 'file', section: { rules } })
  const rules = edited(file(hidden), { type: 'add-rule', rule: users }, file(hidden, { match: 'a:*' }))
  expect(rules).toEqual([hidden, users, { match: 'a:*' }])
})
