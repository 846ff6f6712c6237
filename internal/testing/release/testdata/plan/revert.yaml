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
          field: paid
          from: TEXT
          materialization: acmeCo/warehouse
          message: public.orders is dropped and created again, because column "paid"
            cannot be converted from TEXT to BOOLEAN. It is incomplete until the backfill
            ends, and rows that the collection no longer holds are lost. Any column
            left behind by an earlier selection, or added by hand, vanishes too
          table: public.orders
          to: BOOLEAN
          type: TableRecreated
          unverified: false
        given: false
        id: c21719231d0e
      change: Reverted
      file: base.yaml
      kind: ColumnTypeOverride
      message: Live in acmeCo/warehouse
      name: paid
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings: []
    - approvals: []
      change: Added
      file: manifests.yaml
      kind: FieldSelection
      message: Live in acmeCo/warehouse
      name: customers
      publishes: false
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings: []
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '  fields:'
        - '-   require:'
        - '-     paid:'
        - '-       castToString: true'
        - '+ backfill: 1'
      effects:
      - destructive: true
        field: paid
        from: TEXT
        materialization: acmeCo/warehouse
        message: public.orders is dropped and created again, because column "paid"
          cannot be converted from TEXT to BOOLEAN. It is incomplete until the backfill
          ends, and rows that the collection no longer holds are lost. Any column
          left behind by an earlier selection, or added by hand, vanishes too
        table: public.orders
        to: BOOLEAN
        type: TableRecreated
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
          field: paid
          from: TEXT
          materialization: acmeCo/warehouse
          message: public.orders is dropped and created again, because column "paid"
            cannot be converted from TEXT to BOOLEAN. It is incomplete until the backfill
            ends, and rows that the collection no longer holds are lost. Any column
            left behind by an earlier selection, or added by hand, vanishes too
          table: public.orders
          to: BOOLEAN
          type: TableRecreated
          unverified: false
        given: false
        id: c21719231d0e
      change: Reverted
      file: base.yaml
      kind: ColumnTypeOverride
      message: Live in acmeCo/warehouse
      name: paid
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings: []
    - approvals: []
      change: Added
      file: manifests.yaml
      kind: FieldSelection
      message: Live in acmeCo/warehouse
      name: customers
      publishes: false
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings: []
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '  fields:'
        - '-   require:'
        - '-     paid:'
        - '-       castToString: true'
        - '+ backfill: 1'
      effects:
      - destructive: true
        field: paid
        from: TEXT
        materialization: acmeCo/warehouse
        message: public.orders is dropped and created again, because column "paid"
          cannot be converted from TEXT to BOOLEAN. It is incomplete until the backfill
          ends, and rows that the collection no longer holds are lost. Any column
          left behind by an earlier selection, or added by hand, vanishes too
        table: public.orders
        to: BOOLEAN
        type: TableRecreated
        unverified: false
      name: acmeCo/warehouse
      type: materialization
