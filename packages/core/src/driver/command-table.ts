// The table of commands that ioredis itself goes by. Its names are in lower case, and it throws on any other.
export {
  exists as isKnown,
  getKeyIndexes as keyPlaces,
  hasFlag,
  list as COMMAND_NAMES,
} from '@ioredis/commands'
