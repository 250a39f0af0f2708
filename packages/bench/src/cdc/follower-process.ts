import { serveCalls } from '@hotkeep/testkit'
import { type Cdc, type CdcConfig, startCdc } from 'hotkeep-cdc'

let cdc: Cdc | undefined

serveCalls({
  async start(config: CdcConfig) {
    cdc = await startCdc(config)
  },
  status: () => ({ ...cdc?.status(), peakBytes: process.resourceUsage().maxRSS * 1024 }),
  close: () => cdc?.close(),
})
