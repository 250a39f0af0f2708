export const SHOPS = 3
export const SALE = 'launch'
export const SALE_PRODUCT = 42
export const STOCK = 100
/** Requests a minute, over all processes, at which a client is blocked. */
export const ABUSE_THRESHOLD = 100
