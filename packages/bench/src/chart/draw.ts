import { formatCell } from '../harness/report.js'
import type { Results } from '../harness/results.js'

const [WIDTH, LABELS_END, BARS_START, LONGEST_BAR] = [880, 230, 240, 440]
const [ROW, BAR, GAP] = [22, 14, 20]
// Mid-tones, which show on white and on near-black: an image cannot know its page's theme.
const [INK, OURS, THEIRS] = ['#737c88', '#e0562b', '#8f99a5']

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format
const escaped = (words: string) => words.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
const text = (x: number, y: number, words: string, style = '') =>
  `<text x="${x}" y="${y}"${style}>${escaped(words)}</text>`

/** An SVG with one panel for each comparison of hot reads, in which every contender has a bar. */
export function drawChart({ results, heading, quick }: Results): string {
  const panels = results.flatMap((result) =>
    result.kind === 'comparison' && result.statistic === 'mean' && /^hot /.test(result.name) ? result : [],
  )
  if (panels.length === 0) throw new Error('The results hold no comparison of hot reads')
  const title = `${quick ? 'QUICK RUN, NOT REAL FIGURES. ' : ''}Hot reads a second; longer is faster`
  const shapes = [text(0, 18, title, ' font-size="16" font-weight="600"')]
  let y = 18
  for (const { name, standings } of panels) {
    y += ROW + GAP / 2
    shapes.push(text(BARS_START, y, name, ' font-weight="600"'))
    const fastest = Math.min(...standings.map(({ time }) => time.median))
    for (const { label, time } of standings) {
      y += ROW
      const length = Math.max(Math.round((LONGEST_BAR * fastest) / time.median), 1)
      const isOurs = label.startsWith('hotkeep')
      const style = isOurs ? ` fill="${OURS}" font-weight="600"` : ''
      const figures = `${compact(1e9 / time.median)} (${formatCell({ ns: time.median })} each)`
      shapes.push(
        text(LABELS_END, y, label, `${style} text-anchor="end"`),
        `<rect x="${BARS_START}" y="${y - BAR + 2}" width="${length}" height="${BAR}" rx="2" fill="${isOurs ? OURS : THEIRS}"/>`,
        text(BARS_START + length + 8, y, figures, style),
      )
    }
  }
  y += GAP
  for (const line of ['Medians. Each panel has its own linear scale.', ...heading.slice(0, 2)]) {
    y += 15
    shapes.push(text(0, y, line, ' font-size="11"'))
  }
  const size = `width="${WIDTH}" height="${y + 8}" viewBox="0 0 ${WIDTH} ${y + 8}"`
  const font = `font-family="system-ui, Helvetica, Arial, sans-serif" font-size="13" fill="${INK}"`
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" role="img" ${size} ${font}>`
  return [svg, `<title>${title}</title>`, ...shapes, '</svg>\n'].join('\n')
}
