files:
  exitCode: 0
  output:
    cause: Selected
    explanation: The field is within the desired depth.
    field:
      column: DOUBLE PRECISION
      name: total
      owners: []
      pointer: /total
      reason: DesiredDepth
      selected: true
      types:
      - number
    formatVersion: 1
    manifests: []
    name: total
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
live:
  exitCode: 0
  output:
    cause: Selected
    explanation: The field is within the desired depth.
    field:
      column: DOUBLE PRECISION
      name: total
      owners: []
      pointer: /total
      reason: DesiredDepth
      selected: true
      types:
      - number
    formatVersion: 1
    manifests: []
    name: total
    notes: []
