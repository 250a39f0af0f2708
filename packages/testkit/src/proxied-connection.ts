import { connect, type Socket } from 'node:net'
import { Lane } from './lane.js'
import { HOST } from './ports.js'

const SENT_TAIL_BYTES = 65_536
// The same bytes end `CLIENT SETNAME name` and `HELLO 3 SETNAME name`.
const SETNAME = /\$7\r\nsetname\r\n\$\d+\r\n([^\r]*)\r\n/gi
const SETNAME_OVERLAP_BYTES = 512

/** One client's connection through a `FaultProxy`. */
export class ProxiedConnection {
  readonly #client: Socket
  readonly #server: Socket
  readonly #requests: Lane
  readonly #replies: Lane
  #name: string | undefined
  #sent = ''
  /** The end of the previous chunks, since a name may arrive in pieces. */
  #overlap = ''
  #loseReply = false

  /** `onGone` is called when both sockets have closed. */
  constructor(client: Socket, targetPort: number, onGone: () => void) {
    const server = connect({ host: HOST, port: targetPort, noDelay: true })
    this.#client = client
    this.#server = server
    this.#requests = new Lane(server)
    this.#replies = new Lane(client)
    client.on('data', (chunk: Buffer) => {
      this.#observe(chunk)
      this.#requests.push(chunk)
    })
    server.on('data', (chunk: Buffer) => (this.#loseReply ? this.cut() : this.#replies.push(chunk)))
    client.once('close', () => this.#requests.push(null))
    server.once('close', () => this.#replies.push(null))
    for (const socket of [client, server]) {
      socket.on('error', () => {}).once('close', () => client.destroyed && server.destroyed && onGone())
    }
  }

  /** The name that the client gave itself, once it has sent one. */
  get name(): string | undefined {
    return this.#name
  }

  /** The last 64 KiB that the client sent, as latin1, whether or not it has been passed on. */
  get sent(): string {
    return this.#sent.slice(-SENT_TAIL_BYTES)
  }

  /** Bytes that are being held or delayed, in both directions together. */
  get heldBytes(): number {
    return this.#requests.bytes + this.#replies.bytes
  }

  /** Whether the client's side is still open. */
  get open(): boolean {
    return !this.#client.destroyed
  }

  /** Closes both sides. Held bytes are lost. */
  cut(): void {
    this.#client.destroy()
    this.#server.destroy()
  }

  /** Stays open and passes nothing either way, not even a close. Bytes are kept until `heal()`. */
  silence(): void {
    this.holdRequests()
    this.holdReplies()
  }

  holdRequests(): void {
    this.#requests.hold(true)
  }

  holdReplies(): void {
    this.#replies.hold(true)
  }

  /** Ends every hold and passes on what was kept. A delay stays. */
  release(): void {
    this.#requests.hold(false)
    this.#replies.hold(false)
  }

  /** Delays each direction by `ms`, so a round trip by twice that. */
  delay(ms: number): void {
    this.#requests.delay(ms)
    this.#replies.delay(ms)
  }

  /** Cuts the connection when the server next sends anything: the command has run, and its reply is lost. */
  loseNextReply(): void {
    this.#loseReply = true
  }

  /** Ends every fault. */
  heal(): void {
    this.#loseReply = false
    this.delay(0)
    this.release()
  }

  #observe(chunk: Buffer): void {
    const text = chunk.toString('latin1')
    const searched = this.#overlap + text
    this.#overlap = searched.slice(-SETNAME_OVERLAP_BYTES)
    for (const [, name] of searched.matchAll(SETNAME)) this.#name = name
    this.#sent = this.#sent.length > 2 * SENT_TAIL_BYTES ? this.sent + text : this.#sent + text
  }
}
