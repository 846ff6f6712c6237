files:
  exitCode: 0
  output:
    cause: TooDeep
    explanation: 'It is too deep: it is at depth 2, and the binding selects to depth
      1. Its value is written inside the column of its parent "address".'
    field:
      column: TEXT
      name: address/city
      owners: []
      pointer: /address/city
      reason: CoveredLocation
      selected: false
      types:
      - string
    fix: 'To give it a column of its own, require it:'
    formatVersion: 1
    manifests:
    - |
      apiVersion: tidegate.dev/v1alpha1
      kind: FieldSelection
      metadata:
        name: acmeco-warehouse-public-orders-address-city
      spec:
        materialization: acmeCo/warehouse
        binding:
          source: acmeCo/orders
        require:
          - address/city
    name: address/city
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
live:
  exitCode: 0
  output:
    cause: TooDeep
    explanation: 'It is too deep: it is at depth 2, and the binding selects to depth
      1. Its value is written inside the column of its parent "address".'
    field:
      column: TEXT
      name: address/city
      owners: []
      pointer: /address/city
      reason: CoveredLocation
      selected: false
      types:
      - string
    fix: 'To give it a column of its own, require it:'
    formatVersion: 1
    manifests:
    - |
      apiVersion: tidegate.dev/v1alpha1
      kind: FieldSelection
      metadata:
        name: acmeco-warehouse-public-orders-address-city
      spec:
        materialization: acmeCo/warehouse
        binding:
          source: acmeCo/orders
        require:
          - address/city
    name: address/city
    notes: []
