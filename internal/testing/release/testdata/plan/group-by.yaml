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
          message: public.orders is dropped and created again, because the group-by
            changes from "id" to "id", "region". It is incomplete until the backfill
            ends, and rows that the collection no longer holds are lost. Any column
            left behind by an earlier selection, or added by hand, vanishes too
          table: public.orders
          type: TableRecreated
          unverified: false
        given: false
        id: e3bb9e33367b
      file: manifests.yaml
      kind: FieldSelection
      message: Live in acmeCo/warehouse
      name: orders
      publishes: true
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
        - '+   groupBy:'
        - +     - id
        - +     - region
        - '+ backfill: 1'
      effects:
      - destructive: true
        materialization: acmeCo/warehouse
        message: public.orders is dropped and created again, because the group-by
          changes from "id" to "id", "region". It is incomplete until the backfill
          ends, and rows that the collection no longer holds are lost. Any column
          left behind by an earlier selection, or added by hand, vanishes too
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
          message: public.orders is dropped and created again, because the group-by
            changes from "id" to "id", "region". It is incomplete until the backfill
            ends, and rows that the collection no longer holds are lost. Any column
            left behind by an earlier selection, or added by hand, vanishes too
          table: public.orders
          type: TableRecreated
          unverified: false
        given: false
        id: e3bb9e33367b
      file: manifests.yaml
      kind: FieldSelection
      message: Live in acmeCo/warehouse
      name: orders
      publishes: true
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
        - '+   groupBy:'
        - +     - id
        - +     - region
        - '+ backfill: 1'
      effects:
      - destructive: true
        materialization: acmeCo/warehouse
        message: public.orders is dropped and created again, because the group-by
          changes from "id" to "id", "region". It is incomplete until the backfill
          ends, and rows that the collection no longer holds are lost. Any column
          left behind by an earlier selection, or added by hand, vanishes too
        table: public.orders
        type: TableRecreated
        unverified: false
      name: acmeCo/warehouse
      type: materialization
