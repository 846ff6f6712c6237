files:
  exitCode: 0
  output:
    binding: public.orders
    fields:
    - column: BOOLEAN
      name: _meta/flow_truncated
      owners: []
      pointer: /_meta/flow_truncated
      reason: NotSelected
      selected: false
      types:
      - boolean
    - column: JSON
      name: address
      owners: []
      pointer: /address
      reason: DesiredDepth
      selected: true
      types:
      - object
    - column: TEXT
      name: address/city
      owners: []
      pointer: /address/city
      reason: CoveredLocation
      selected: false
      types:
      - string
    - column: TEXT
      name: address/zip
      owners: []
      pointer: /address/zip
      reason: CoveredLocation
      selected: false
      types:
      - string
    - column: JSON
      name: code
      owners: []
      pointer: /code
      reason: DesiredDepth
      selected: true
      types:
      - integer
      - string
    - column: JSON
      name: flow_document
      owners: []
      pointer: ""
      reason: ConnectorRequiresLocation
      selected: true
      types:
      - object
    - column: TIMESTAMPTZ
      format: date-time
      name: flow_published_at
      owners: []
      pointer: /_meta/uuid
      reason: CoreMetadata
      selected: true
      types:
      - string
    - column: BIGINT
      name: id
      owners: []
      pointer: /id
      reason: GroupByKey
      selected: true
      types:
      - integer
    - column: TEXT
      name: notes
      owners: []
      pointer: /notes
      reason: DesiredDepth
      selected: true
      types:
      - string
    - column: BOOLEAN
      name: paid
      owners: []
      pointer: /paid
      reason: DesiredDepth
      selected: true
      types:
      - boolean
    - column: BIGINT
      name: quantity
      owners: []
      pointer: /quantity
      reason: DesiredDepth
      selected: true
      types:
      - integer
    - column: TEXT
      name: region
      owners: []
      pointer: /region
      reason: DesiredDepth
      selected: true
      types:
      - string
    - column: TEXT
      name: ssn
      owners: []
      pointer: /ssn
      reason: DesiredDepth
      selected: true
      types:
      - string
    - column: DOUBLE PRECISION
      name: total
      owners: []
      pointer: /total
      reason: DesiredDepth
      selected: true
      types:
      - number
    formatVersion: 1
    materialization: acmeCo/warehouse
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
    source: acmeCo/orders
live:
  exitCode: 0
  output:
    binding: public.orders
    fields:
    - column: BOOLEAN
      name: _meta/flow_truncated
      owners: []
      pointer: /_meta/flow_truncated
      reason: NotSelected
      selected: false
      types:
      - boolean
    - column: JSON
      name: address
      owners: []
      pointer: /address
      reason: DesiredDepth
      selected: true
      types:
      - object
    - column: TEXT
      name: address/city
      owners: []
      pointer: /address/city
      reason: CoveredLocation
      selected: false
      types:
      - string
    - column: TEXT
      name: address/zip
      owners: []
      pointer: /address/zip
      reason: CoveredLocation
      selected: false
      types:
      - string
    - column: JSON
      name: code
      owners: []
      pointer: /code
      reason: DesiredDepth
      selected: true
      types:
      - integer
      - string
    - column: JSON
      name: flow_document
      owners: []
      pointer: ""
      reason: CurrentDocument
      selected: true
      types:
      - object
    - column: TIMESTAMPTZ
      format: date-time
      name: flow_published_at
      owners: []
      pointer: /_meta/uuid
      reason: CoreMetadata
      selected: true
      types:
      - string
    - column: BIGINT
      name: id
      owners: []
      pointer: /id
      reason: GroupByKey
      selected: true
      types:
      - integer
    - column: TEXT
      name: notes
      owners: []
      pointer: /notes
      reason: DesiredDepth
      selected: true
      types:
      - string
    - column: BOOLEAN
      name: paid
      owners: []
      pointer: /paid
      reason: DesiredDepth
      selected: true
      types:
      - boolean
    - column: BIGINT
      name: quantity
      owners: []
      pointer: /quantity
      reason: DesiredDepth
      selected: true
      types:
      - integer
    - column: TEXT
      name: region
      owners: []
      pointer: /region
      reason: DesiredDepth
      selected: true
      types:
      - string
    - column: TEXT
      name: ssn
      owners: []
      pointer: /ssn
      reason: DesiredDepth
      selected: true
      types:
      - string
    - column: DOUBLE PRECISION
      name: total
      owners: []
      pointer: /total
      reason: DesiredDepth
      selected: true
      types:
      - number
    formatVersion: 1
    materialization: acmeCo/warehouse
    notes: []
    source: acmeCo/orders
