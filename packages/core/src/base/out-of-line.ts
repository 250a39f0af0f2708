/**
 * Keeps V8 from inlining a miss's work into the code of a hit, which would make the hit about a tenth slower.
 * A call through a proxy is never inlined.
 */
export function outOfLine<Work extends (...args: never[]) => unknown>(work: Work): Work {
  return new Proxy(work, {})
}
