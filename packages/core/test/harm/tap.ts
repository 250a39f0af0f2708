import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { freePort } from '@hotkeep/testkit'
import { onTestFinished } from 'vitest'

const HOST = '127.0.0.1'
const HANDSHAKE = /^(hello|client (setname|setinfo|maint_notifications))\b/i

/**
 * A proxy that reads each command on its way to Redis, as an array of latin1 strings. `rewrite` may return
 * another command to send in its place, which lets a real server stand in for one that cannot be obtained.
 */
export async function startTap(serverPort, rewrite = (_command, _connection) => undefined) {
  const connections = []
  const listener = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: HOST, port: serverPort, noDelay: true })
    const connection = { name: undefined, commands: [], losing: undefined, client }
    connections.push(connection)
    let unread = ''
    client.setEncoding('latin1').on('data', (chunk) => {
      if (connection.losing === 'requests') return
      const { commands, rest } = parse(unread + chunk)
      unread = rest
      for (const command of commands) {
        const named = command.findIndex((word) => /^setname$/i.test(word))
        if (named > 0) connection.name = command[named + 1]
        if (!HANDSHAKE.test(command.join(' '))) connection.commands.push(command)
      }
      server.write(commands.map((each) => encode(rewrite(each, connection) ?? each)).join(''), 'latin1')
    })
    server.on('data', (chunk) => connection.losing === 'replies' || client.write(chunk))
    client.on('error', () => {}).on('close', () => server.destroy())
    server.on('error', () => {}).on('close', () => client.end())
  })
  const port = await freePort()
  await once(listener.listen(port, HOST), 'listening')
  onTestFinished(() => {
    listener.close()
    for (const { client } of connections) client.destroy()
  })

  const callers = () => connections.filter(({ name }) => name === 'caller')
  return {
    port,
    /** What has arrived on the connections named 'caller', less their handshakes. */
    received: () => callers().flatMap(({ commands }) => commands),
    /** Whether the caller has a sound connection. iovalkey says 'ready' before it has given its name. */
    hasCaller: () => callers().some(({ client, losing }) => !client.destroyed && !losing),
    forget() {
      for (const connection of connections) connection.commands = []
    },
    /** From now on the caller's current connection loses all its 'requests' or 'replies'. */
    lose(direction) {
      callers().at(-1).losing = direction
    },
  }
}

/** A command that makes Redis give this error. */
export const failWith = (message) => ['eval', 'return {err = ARGV[1]}', '0', message]

function parse(text) {
  const commands = []
  let start = 0
  for (let next = commandAt(text, start); next; next = commandAt(text, start)) {
    commands.push(next.command)
    start = next.end
  }
  return { commands, rest: text.slice(start) }
}

/** Undefined until the whole command has arrived. */
function commandAt(text, start) {
  let at = start
  function header() {
    const end = text.indexOf('\r\n', at)
    if (end < 0) return Number.POSITIVE_INFINITY
    const size = Number(text.slice(at + 1, end))
    at = end + 2
    return size
  }
  const command = []
  for (let words = header(); words > 0; words--) {
    const length = header()
    if (at + length + 2 > text.length) return undefined
    command.push(text.slice(at, at + length))
    at += length + 2
  }
  return { command, end: at }
}

function encode(command) {
  return `*${command.length}\r\n${command.map((word) => `$${word.length}\r\n${word}\r\n`).join('')}`
}
