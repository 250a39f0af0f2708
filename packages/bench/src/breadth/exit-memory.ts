// Loaded before a command, to send its resident memory to the parent on descriptor 3.
// Linux's figure for the peak will not do: it starts from that of the process that forked.
import { writeSync } from 'node:fs'

process.once('exit', () => writeSync(3, String(process.memoryUsage.rss())))
