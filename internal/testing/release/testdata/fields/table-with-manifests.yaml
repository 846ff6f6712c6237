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
      owners:
      - FieldSelection/orders
      pointer: /address/city
      reason: UserRequires
      selected: true
      types:
      - string
    - column: TEXT
      name: address/zip
      owners: []
      pointer: /address/zip
      reason: DuplicateLocation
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
      owners:
      - FieldSelection/orders
      pointer: /notes
      reason: UserExcludes
      selected: false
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
      owners:
      - ReadSchemaOverride/region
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
    - column: NUMERIC(20,5)
      name: total
      owners:
      - ColumnTypeOverride/total
      pointer: /total
      reason: UserRequires
      selected: true
      types:
      - number
    - column: TEXT
      name: zip
      owners:
      - FieldProjection/zip
      pointer: /address/zip
      reason: UserDefined
      selected: true
      types:
      - string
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
      owners:
      - FieldSelection/orders
      pointer: /address/city
      reason: UserRequires
      selected: true
      types:
      - string
    - column: TEXT
      name: address/zip
      owners: []
      pointer: /address/zip
      reason: DuplicateLocation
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
      owners:
      - FieldSelection/orders
      pointer: /notes
      reason: UserExcludes
      selected: false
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
      owners:
      - ReadSchemaOverride/region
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
    - column: NUMERIC(20,5)
      name: total
      owners:
      - ColumnTypeOverride/total
      pointer: /total
      reason: UserRequires
      selected: true
      types:
      - number
    - column: TEXT
      name: zip
      owners:
      - FieldProjection/zip
      pointer: /address/zip
      reason: UserDefined
      selected: true
      types:
      - string
    formatVersion: 1
    materialization: acmeCo/warehouse
    notes: []
    source: acmeCo/orders
