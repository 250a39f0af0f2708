import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { CHROMIUM, obtain } from '@hotkeep/testkit'
import axe from 'axe-core'
import { chromium } from 'playwright-core'
import { beforeAll, expect, onTestFinished } from 'vitest'

let browser

beforeAll(async () => {
  const { path, env } = await obtain(CHROMIUM)
  // A bare machine has no fonts but those that were unpacked beside the browser.
  const dir = mkdtempSync(join(tmpdir(), 'hotkeep-fonts-'))
  const folders = ['/usr/share/fonts', join(path, '../../../share/fonts')].map((each) => `<dir>${each}</dir>`)
  const FONTCONFIG_FILE = join(dir, 'fonts.conf')
  writeFileSync(FONTCONFIG_FILE, `<fontconfig>${folders.join('')}<cachedir>${dir}</cachedir></fontconfig>`)
  const args = ['--disable-gpu', '--disable-quic']
  browser = await chromium.launch({ executablePath: path, env: { ...env, FONTCONFIG_FILE }, args })
  return async () => {
    await browser.close()
    rmSync(dir, { recursive: true, force: true })
  }
}, 600_000)

export async function newPage(options = {}) {
  const page = await browser.newPage(options)
  page.setDefaultTimeout(40_000)
  onTestFinished(() => page.close())
  return page
}

/** Opens the dashboard. The test fails if it throws, breaks its policy, runs a key's markup or loads from elsewhere. */
export async function open({ url }, place = '', options = {}) {
  const page = await newPage(options)
  const faults = []
  page.on('pageerror', (error) => faults.push(error.message))
  page.on('console', (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()))
  page.on('request', (request) => request.url().includes(url) || faults.push(request.url()))
  page.on('dialog', (dialog) =>
    dialog.type() === 'confirm' ? dialog.accept() : faults.push(dialog.message()),
  )
  onTestFinished(() => expect(faults).toEqual([]))
  await page.goto(`${url}/${place}`)
  const keys = () => page.locator('table[aria-label="Hottest keys"] a').allTextContents()
  const press = (name) => page.getByRole('button', { name, exact: true }).click()
  const see = (text) => page.getByText(text).first().waitFor()
  return { page, keys, press, see }
}

/** What axe finds against WCAG 2.1 AA, contrast included. */
export async function barriersIn(page) {
  await page.evaluate(axe.source)
  const { violations } = await page.evaluate(
    `axe.run({ runOnly: ['wcag2a', 'wcag2aa', 'wcag21aa'], preload: false })`,
  )
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
}
