files:
  exitCode: 2
  output:
    basis: Files
    formatVersion: 1
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
    resources:
    - approvals:
      - effects:
        - destructive: true
          field: paid
          from: BOOLEAN
          materialization: acmeCo/warehouse
          message: public.orders is dropped and created again, because column "paid"
            cannot be converted from BOOLEAN to TEXT. It is incomplete until the backfill
            ends, and rows that the collection no longer holds are lost. Any column
            left behind by an earlier selection, or added by hand, vanishes too
          table: public.orders
          to: TEXT
          type: TableRecreated
          unverified: false
        given: false
        id: f7d66a94010a
        replaces: a00000000000
      file: manifests.yaml
      kind: ColumnTypeOverride
      message: Live in acmeCo/warehouse
      name: paid
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: paid
        message: 'binding public.orders: only inference knows field "paid", so a dataflow
          reset will fail to publish. To protect it, add a ReadSchemaOverride with
          collection: acmeCo/orders and fields: [{path: "/paid", schema: {type: ["boolean"]}}]'
        reason: OnlyInferred
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '  fields:'
        - '+   require:'
        - '+     paid:'
        - '+       castToString: true'
        - '+ backfill: 1'
      effects:
      - destructive: true
        field: paid
        from: BOOLEAN
        materialization: acmeCo/warehouse
        message: public.orders is dropped and created again, because column "paid"
          cannot be converted from BOOLEAN to TEXT. It is incomplete until the backfill
          ends, and rows that the collection no longer holds are lost. Any column
          left behind by an earlier selection, or added by hand, vanishes too
        table: public.orders
        to: TEXT
        type: TableRecreated
        unverified: false
      name: acmeCo/warehouse
      type: materialization
validated:
  exitCode: 2
  output:
    basis: DryRuns
    formatVersion: 1
    notes: []
    resources:
    - approvals:
      - effects:
        - destructive: true
          field: paid
          from: BOOLEAN
          materialization: acmeCo/warehouse
          message: public.orders is dropped and created again, because column "paid"
            cannot be converted from BOOLEAN to TEXT. It is incomplete until the backfill
            ends, and rows that the collection no longer holds are lost. Any column
            left behind by an earlier selection, or added by hand, vanishes too
          table: public.orders
          to: TEXT
          type: TableRecreated
          unverified: false
        given: false
        id: f7d66a94010a
        replaces: a00000000000
      file: manifests.yaml
      kind: ColumnTypeOverride
      message: Live in acmeCo/warehouse
      name: paid
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: paid
        message: 'binding public.orders: only inference knows field "paid", so a dataflow
          reset will fail to publish. To protect it, add a ReadSchemaOverride with
          collection: acmeCo/orders and fields: [{path: "/paid", schema: {type: ["boolean"]}}]'
        reason: OnlyInferred
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '  fields:'
        - '+   require:'
        - '+     paid:'
        - '+       castToString: true'
        - '+ backfill: 1'
      effects:
      - destructive: true
        field: paid
        from: BOOLEAN
        materialization: acmeCo/warehouse
        message: public.orders is dropped and created again, because column "paid"
          cannot be converted from BOOLEAN to TEXT. It is incomplete until the backfill
          ends, and rows that the collection no longer holds are lost. Any column
          left behind by an earlier selection, or added by hand, vanishes too
        table: public.orders
        to: TEXT
        type: TableRecreated
        unverified: false
      name: acmeCo/warehouse
      type: materialization
