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
          message: public.orders is emptied, because a backfill is asked for. It is
            incomplete until the backfill ends, and rows that the collection no longer
            holds are lost
          table: public.orders
          type: TableTruncated
          unverified: false
        given: false
        id: c35e5fb0aa9e
      file: manifests.yaml
      kind: Backfill
      message: Started the backfill of public.orders, by raising its counter to 1
      name: orders
      publishes: true
      reason: Completed
      target: acmeCo/warehouse
      violations: []
      warnings: []
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '+ backfill: 1'
      effects:
      - destructive: true
        materialization: acmeCo/warehouse
        message: public.orders is emptied, because a backfill is asked for. It is
          incomplete until the backfill ends, and rows that the collection no longer
          holds are lost
        table: public.orders
        type: TableTruncated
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
          message: public.orders is emptied, because a backfill is asked for. It is
            incomplete until the backfill ends, and rows that the collection no longer
            holds are lost
          table: public.orders
          type: TableTruncated
          unverified: false
        given: false
        id: c35e5fb0aa9e
      file: manifests.yaml
      kind: Backfill
      message: Started the backfill of public.orders, by raising its counter to 1
      name: orders
      publishes: true
      reason: Completed
      target: acmeCo/warehouse
      violations: []
      warnings: []
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '+ backfill: 1'
      effects:
      - destructive: true
        materialization: acmeCo/warehouse
        message: public.orders is emptied, because a backfill is asked for. It is
          incomplete until the backfill ends, and rows that the collection no longer
          holds are lost
        table: public.orders
        type: TableTruncated
        unverified: false
      name: acmeCo/warehouse
      type: materialization
