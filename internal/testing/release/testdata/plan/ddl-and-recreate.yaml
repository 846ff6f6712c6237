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
          message: 'public.orders is dropped and created again, because a backfill
            is asked for with the flag always_drop_tables_on_backfill. It is incomplete
            until the backfill ends, and rows that the collection no longer holds
            are lost. These change type: "total" from DOUBLE PRECISION to NUMERIC(20,5).
            Any column added by hand vanishes too'
          table: public.orders
          type: TableRecreated
          unverified: false
        given: false
        id: dcaa4e50baa0
      file: manifests.yaml
      kind: Backfill
      message: The task has taken the build that re-creates public.orders, at backfill
        counter 1
      name: orders
      publishes: true
      reason: Completed
      target: acmeCo/warehouse
      violations: []
      warnings: []
    - approvals: []
      file: manifests.yaml
      kind: ColumnTypeOverride
      message: Live in acmeCo/warehouse
      name: total
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: total
        message: 'binding public.orders: only inference knows field "total", so a
          dataflow reset will fail to publish. To protect it, add a ReadSchemaOverride
          with collection: acmeCo/orders and fields: [{path: "/total", schema: {type:
          ["number"]}}]'
        reason: OnlyInferred
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '  fields:'
        - '+   require:'
        - '+     total:'
        - '+       DDL: NUMERIC(20,5)'
        - '+ backfill: 1'
      effects:
      - destructive: true
        materialization: acmeCo/warehouse
        message: 'public.orders is dropped and created again, because a backfill is
          asked for with the flag always_drop_tables_on_backfill. It is incomplete
          until the backfill ends, and rows that the collection no longer holds are
          lost. These change type: "total" from DOUBLE PRECISION to NUMERIC(20,5).
          Any column added by hand vanishes too'
        table: public.orders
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
          materialization: acmeCo/warehouse
          message: 'public.orders is dropped and created again, because a backfill
            is asked for with the flag always_drop_tables_on_backfill. It is incomplete
            until the backfill ends, and rows that the collection no longer holds
            are lost. These change type: "total" from DOUBLE PRECISION to NUMERIC(20,5).
            Any column added by hand vanishes too'
          table: public.orders
          type: TableRecreated
          unverified: false
        given: false
        id: dcaa4e50baa0
      file: manifests.yaml
      kind: Backfill
      message: The task has taken the build that re-creates public.orders, at backfill
        counter 1
      name: orders
      publishes: true
      reason: Completed
      target: acmeCo/warehouse
      violations: []
      warnings: []
    - approvals: []
      file: manifests.yaml
      kind: ColumnTypeOverride
      message: Live in acmeCo/warehouse
      name: total
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: total
        message: 'binding public.orders: only inference knows field "total", so a
          dataflow reset will fail to publish. To protect it, add a ReadSchemaOverride
          with collection: acmeCo/orders and fields: [{path: "/total", schema: {type:
          ["number"]}}]'
        reason: OnlyInferred
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '  fields:'
        - '+   require:'
        - '+     total:'
        - '+       DDL: NUMERIC(20,5)'
        - '+ backfill: 1'
      effects:
      - destructive: true
        materialization: acmeCo/warehouse
        message: 'public.orders is dropped and created again, because a backfill is
          asked for with the flag always_drop_tables_on_backfill. It is incomplete
          until the backfill ends, and rows that the collection no longer holds are
          lost. These change type: "total" from DOUBLE PRECISION to NUMERIC(20,5).
          Any column added by hand vanishes too'
        table: public.orders
        type: TableRecreated
        unverified: false
      name: acmeCo/warehouse
      type: materialization
