import { batches } from './batches.js'
import { cdc } from './cdc.js'
import { rulesFiles, traces } from './files.js'
import { hotKeys } from './hot-keys.js'
import { keyv } from './keyv.js'
import { patterns } from './patterns.js'
import { steering, views } from './routes.js'
import { rules } from './rules.js'
import { values } from './values.js'

export const GROUPS = {
  values,
  hotKeys,
  rules,
  batches,
  keyv,
  patterns,
  rulesFiles,
  traces,
  views,
  steering,
  cdc,
}
