files:
  exitCode: 0
  output:
    cause: Excluded
    explanation: It is in the binding's exclude list.
    field:
      column: TEXT
      name: notes
      owners:
      - FieldSelection/orders
      pointer: /notes
      reason: UserExcludes
      selected: false
      types:
      - string
    fix: Take it out of exclude, or narrow excludeMatching, in FieldSelection/orders.
      Requiring it elsewhere is a conflict.
    formatVersion: 1
    manifests: []
    name: notes
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
live:
  exitCode: 0
  output:
    cause: Excluded
    explanation: It is in the binding's exclude list.
    field:
      column: TEXT
      name: notes
      owners:
      - FieldSelection/orders
      pointer: /notes
      reason: UserExcludes
      selected: false
      types:
      - string
    fix: Take it out of exclude, or narrow excludeMatching, in FieldSelection/orders.
      Requiring it elsewhere is a conflict.
    formatVersion: 1
    manifests: []
    name: notes
    notes: []
