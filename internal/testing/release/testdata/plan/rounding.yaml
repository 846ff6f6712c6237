files:
  exitCode: 2
  output:
    basis: Files
    formatVersion: 1
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
    - Where a removed line had replaced another value, the operator puts that back.
      Only the cluster knows it, so the diff shows a removal.
    resources:
    - approvals:
      - effects:
        - destructive: true
          field: total
          from: NUMERIC(20,5)
          materialization: acmeCo/warehouse
          message: column "total" of public.orders is converted in place from NUMERIC(20,5)
            to DOUBLE PRECISION (if its DDL ever took effect); a float holds about
            15 digits, so stored values with more are rounded for good
          table: public.orders
          to: DOUBLE PRECISION
          type: ConvertedInPlace
          unverified: false
        given: false
        id: e295e19808ca
      change: Edited
      file: manifests.yaml
      kind: ColumnTypeOverride
      message: Live in acmeCo/warehouse
      name: total
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: notes
        message: 'binding public.orders: only inference knows field "notes", so a
          dataflow reset will fail to publish. To protect it, add a ReadSchemaOverride
          with collection: acmeCo/orders and fields: [{path: "/notes", schema: {type:
          ["string"]}}]'
        reason: OnlyInferred
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '  fields:'
        - '    require:'
        - '-     total:'
        - '-       DDL: NUMERIC(20,5)'
        - '+     notes:'
        - '+       castToString: true'
      effects:
      - destructive: true
        field: total
        from: NUMERIC(20,5)
        materialization: acmeCo/warehouse
        message: column "total" of public.orders is converted in place from NUMERIC(20,5)
          to DOUBLE PRECISION (if its DDL ever took effect); a float holds about 15
          digits, so stored values with more are rounded for good
        table: public.orders
        to: DOUBLE PRECISION
        type: ConvertedInPlace
        unverified: false
      name: acmeCo/warehouse
      type: materialization
validated:
  exitCode: 2
  output:
    basis: DryRuns
    formatVersion: 1
    notes:
    - Where a removed line had replaced another value, the operator puts that back.
      Only the cluster knows it, so the diff shows a removal.
    resources:
    - approvals:
      - effects:
        - destructive: true
          field: total
          from: NUMERIC(20,5)
          materialization: acmeCo/warehouse
          message: column "total" of public.orders is converted in place from NUMERIC(20,5)
            to DOUBLE PRECISION (if its DDL ever took effect); a float holds about
            15 digits, so stored values with more are rounded for good
          table: public.orders
          to: DOUBLE PRECISION
          type: ConvertedInPlace
          unverified: false
        given: false
        id: e295e19808ca
      change: Edited
      file: manifests.yaml
      kind: ColumnTypeOverride
      message: Live in acmeCo/warehouse
      name: total
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: notes
        message: 'binding public.orders: only inference knows field "notes", so a
          dataflow reset will fail to publish. To protect it, add a ReadSchemaOverride
          with collection: acmeCo/orders and fields: [{path: "/notes", schema: {type:
          ["string"]}}]'
        reason: OnlyInferred
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '  fields:'
        - '    require:'
        - '-     total:'
        - '-       DDL: NUMERIC(20,5)'
        - '+     notes:'
        - '+       castToString: true'
      effects:
      - destructive: true
        field: total
        from: NUMERIC(20,5)
        materialization: acmeCo/warehouse
        message: column "total" of public.orders is converted in place from NUMERIC(20,5)
          to DOUBLE PRECISION (if its DDL ever took effect); a float holds about 15
          digits, so stored values with more are rounded for good
        table: public.orders
        to: DOUBLE PRECISION
        type: ConvertedInPlace
        unverified: false
      name: acmeCo/warehouse
      type: materialization
