import type { Commands } from '../../driver/commands.js'
import type { Servers } from '../store/store.js'
import type { Replicas } from './replicas.js'

export function serversOf(commands: Commands, replicas: Replicas): Servers {
  const { topology } = commands
  return {
    get problem() {
      return commands.problem
    },
    get down() {
      return commands.openBreakers
    },
    get mayFailOver() {
      return replicas.mayFailOver
    },
    replicated: (names) => replicas.confirm(names),
    open: (name) => commands.open(name),
    of: (name) => commands.serverOf(name),
    isInStepWith: (node, server) => commands.isInStepWith(node, server),
    onServer: (listener) =>
      commands.onServer(({ address }, server) =>
        listener(server, (name) => topology.nodeOf(name)?.address === address, address),
      ),
    onChange: (listener) => topology.onChange(listener),
  }
}
