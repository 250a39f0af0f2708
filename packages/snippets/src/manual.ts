import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import GithubSlugger from 'github-slugger'
import MarkdownIt from 'markdown-it'
import { globSync } from 'tinyglobby'

export const ROOT = fileURLToPath(new URL('../../..', import.meta.url))

/** A fenced block. */
export interface Snippet {
  /** The page's path and the line of the opening fence. */
  place: string
  line: number
  language: string
  code: string
}

export interface Page {
  /** From the repository's root. */
  path: string
  text: string
  snippets: Snippet[]
  /** The targets of its links and images. */
  links: string[]
  /** The ids that GitHub gives its headings. */
  anchors: string[]
}

export function readPage(path: string): Page {
  const text = readFileSync(join(ROOT, path), 'utf8')
  const tokens = new MarkdownIt().parse(text, {})
  const slugger = new GithubSlugger()
  return {
    path,
    text,
    snippets: tokens
      .filter(({ type }) => type === 'fence')
      .map(({ map, info, content }) => {
        const line = (map?.[0] ?? 0) + 1
        return { place: `${path}:${line}`, line, language: info.trim(), code: content }
      }),
    links: tokens
      .flatMap(({ children }) => children ?? [])
      .flatMap((token) => token.attrGet('href') ?? token.attrGet('src') ?? [])
      .map(String),
    anchors: tokens
      .filter((_, index) => tokens[index - 1]?.type === 'heading_open')
      .map(({ children }) => slugger.slug((children ?? []).map(({ content }) => content).join(''))),
  }
}

/** Every page under docs/ and every README. */
export function readManual(): Page[] {
  const patterns = ['{README*,CONTRIBUTING,CHANGELOG}.md', 'docs/**/*.md', '{packages,examples}/*/*.md']
  return globSync(patterns, { cwd: ROOT }).sort().map(readPage)
}
