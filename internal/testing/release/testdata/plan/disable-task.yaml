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
          materialization: acmeCo/warehouse
          message: acmeCo/warehouse is disabled and none of its tables is updated
            any more, because in public.orders column "paid" cannot be converted from
            BOOLEAN to TEXT
          table: public.orders
          type: TaskDisabled
          unverified: false
        given: false
        id: d1b097507976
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
      - message: Nothing is written to public.orders, since the binding or its task
          is disabled; enable it in Estuary, and raise its backfill counter with that
          if an incompatible change disabled it
        reason: BindingDisabled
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
      effects:
      - destructive: true
        materialization: acmeCo/warehouse
        message: acmeCo/warehouse is disabled and none of its tables is updated any
          more, because in public.orders column "paid" cannot be converted from BOOLEAN
          to TEXT
        table: public.orders
        type: TaskDisabled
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
          materialization: acmeCo/warehouse
          message: acmeCo/warehouse is disabled and none of its tables is updated
            any more, because in public.orders column "paid" cannot be converted from
            BOOLEAN to TEXT
          table: public.orders
          type: TaskDisabled
          unverified: false
        given: false
        id: d1b097507976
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
      - message: Nothing is written to public.orders, since the binding or its task
          is disabled; enable it in Estuary, and raise its backfill counter with that
          if an incompatible change disabled it
        reason: BindingDisabled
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
      effects:
      - destructive: true
        materialization: acmeCo/warehouse
        message: acmeCo/warehouse is disabled and none of its tables is updated any
          more, because in public.orders column "paid" cannot be converted from BOOLEAN
          to TEXT
        table: public.orders
        type: TaskDisabled
        unverified: false
      name: acmeCo/warehouse
      type: materialization
