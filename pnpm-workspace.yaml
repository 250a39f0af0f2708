packages:
  - packages/*
  - examples/*
