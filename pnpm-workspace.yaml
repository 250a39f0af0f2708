packages:
  - packages/*
  - examples/*

# BullMQ's optional native encoder, which the tests do without.
ignoredBuiltDependencies:
  - msgpackr-extract
