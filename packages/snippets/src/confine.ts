import { Socket } from 'node:net'

/**
 * Ends this process before it connects to anything but the servers at these URLs. A snippet may name a
 * default address, or none, and what listens there on this machine is somebody's own.
 */
export function confine(urls: string[]): void {
  const allowed = urls.map((url) => new URL(url).host)
  Socket.prototype.connect = new Proxy(Socket.prototype.connect, {
    apply(connect, socket, args) {
      // `net.connect` passes its arguments on as one array.
      const [first, second] = args.flat()
      const { host, port, path } = typeof first === 'object' ? first : { host: second, port: first, path: '' }
      const address = path || `${host}:${port}`
      if (allowed.includes(address)) return Reflect.apply(connect, socket, args)
      // A client would catch an error, and try again.
      console.error(`The snippet tried to connect to ${address}, which is not one of the test's servers.`)
      process.exit(1)
    },
  })
}
