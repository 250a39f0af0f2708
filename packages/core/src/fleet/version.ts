/** The package's version. It is not read from package.json, which a bundled app does not have. */
export const VERSION = '0.1.0'
