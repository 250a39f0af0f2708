import { readFileSync } from 'node:fs'
import MarkdownIt from 'markdown-it'

/**
 * A Markdown file's fenced blocks in one of the languages. `line` is that of the opening fence, from 1.
 * @param {string} file
 * @param {string[]} languages
 */
export function codeBlocks(file, languages) {
  return new MarkdownIt()
    .parse(readFileSync(file, 'utf8'), {})
    .filter(({ type, info }) => type === 'fence' && languages.includes(info.trim().split(' ')[0] ?? ''))
    .map(({ content, map }) => ({ code: content, line: (map?.[0] ?? 0) + 1 }))
}
