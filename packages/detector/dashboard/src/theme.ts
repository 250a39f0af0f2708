const THEME = 'hotkeep.theme'
const { dataset } = document.documentElement

/** Until the user chooses, the page follows the system. */
export function restoreTheme(): void {
  dataset.theme = localStorage.getItem(THEME) ?? ''
}

export function switchTheme(): void {
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches
  dataset.theme = isDark ? 'light' : 'dark'
  localStorage.setItem(THEME, dataset.theme)
}
