files:
  exitCode: 1
  output:
    basis: Files
    formatVersion: 1
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
    resources:
    - approvals: []
      file: manifests.yaml
      kind: ColumnTypeOverride
      message: 'binding public.orders: DDL of field "total": the DDL has a '';'' outside
        quotes, which would end the statement; remove it'
      name: ddl
      publishes: false
      reason: InvalidDDL
      target: acmeCo/warehouse
      violations:
      - constraint: InvalidDDL
        field: total
        message: 'binding public.orders: DDL of field "total": the DDL has a '';''
          outside quotes, which would end the statement; remove it'
      warnings: []
    - approvals: []
      file: manifests.yaml
      kind: FieldSelection
      message: 'binding public.orders: field "id" is a key or the document, or the
        connector needs it; take it out of exclude. Estuary says: conflict for field
        "id": field is part of the materialization group-by key but field is excluded
        by the user''s field selection'
      name: key
      publishes: false
      reason: FIELD_REQUIRED
      target: acmeCo/warehouse
      violations:
      - constraint: FIELD_REQUIRED
        field: id
        message: 'binding public.orders: field "id" is a key or the document, or the
          connector needs it; take it out of exclude. Estuary says: conflict for field
          "id": field is part of the materialization group-by key but field is excluded
          by the user''s field selection'
      warnings: []
    - approvals: []
      file: manifests.yaml
      kind: FieldSelection
      message: 'binding public.customers: collection acmeCo/customers has no field
        "nmae" (did you mean "name"?); correct the name, or remove it until the collection
        has such a field'
      name: misspelt
      publishes: false
      reason: FieldNotFound
      target: acmeCo/warehouse
      violations:
      - constraint: FieldNotFound
        field: nmae
        message: 'binding public.customers: collection acmeCo/customers has no field
          "nmae" (did you mean "name"?); correct the name, or remove it until the
          collection has such a field'
      warnings: []
    result: Refused
    specs: []
validated:
  exitCode: 1
  output:
    basis: DryRuns
    formatVersion: 1
    notes: []
    resources:
    - approvals: []
      file: manifests.yaml
      kind: ColumnTypeOverride
      message: 'binding public.orders: DDL of field "total": the DDL has a '';'' outside
        quotes, which would end the statement; remove it'
      name: ddl
      publishes: false
      reason: InvalidDDL
      target: acmeCo/warehouse
      violations:
      - constraint: InvalidDDL
        field: total
        message: 'binding public.orders: DDL of field "total": the DDL has a '';''
          outside quotes, which would end the statement; remove it'
      warnings: []
    - approvals: []
      file: manifests.yaml
      kind: FieldSelection
      message: 'binding public.orders: field "id" is a key or the document, or the
        connector needs it; take it out of exclude. Estuary says: conflict for field
        "id": field is part of the materialization group-by key but field is excluded
        by the user''s field selection'
      name: key
      publishes: false
      reason: FIELD_REQUIRED
      target: acmeCo/warehouse
      violations:
      - constraint: FIELD_REQUIRED
        field: id
        message: 'binding public.orders: field "id" is a key or the document, or the
          connector needs it; take it out of exclude. Estuary says: conflict for field
          "id": field is part of the materialization group-by key but field is excluded
          by the user''s field selection'
      warnings: []
    - approvals: []
      file: manifests.yaml
      kind: FieldSelection
      message: 'binding public.customers: collection acmeCo/customers has no field
        "nmae" (did you mean "name"?); correct the name, or remove it until the collection
        has such a field'
      name: misspelt
      publishes: false
      reason: FieldNotFound
      target: acmeCo/warehouse
      violations:
      - constraint: FieldNotFound
        field: nmae
        message: 'binding public.customers: collection acmeCo/customers has no field
          "nmae" (did you mean "name"?); correct the name, or remove it until the
          collection has such a field'
      warnings: []
    result: Refused
    specs: []
