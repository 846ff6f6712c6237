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
          field: code
          from: JSON
          materialization: acmeCo/warehouse
          message: public.orders is dropped and created again, because column "code"
            cannot be converted from JSON to BIGINT. It is incomplete until the backfill
            ends, and rows that the collection no longer holds are lost. Any column
            left behind by an earlier selection, or added by hand, vanishes too
          table: public.orders
          to: BIGINT
          type: TableRecreated
          unverified: false
        given: false
        id: f361d42b1eab
      file: manifests.yaml
      kind: ReadSchemaOverride
      message: Live in acmeCo/orders
      name: code
      publishes: true
      reason: Published
      target: acmeCo/orders
      violations: []
      warnings:
      - field: /code
        message: 'collection acmeCo/orders: /code no longer takes [string], so stored
          documents that have such a value fail when they are read; set notBefore
          in a FieldSelection to skip them'
        reason: OldDocuments
    result: NeedsApproval
    specs:
    - diffs:
      - bindings: []
        lines:
        - '  readSchema:'
        - '    allOf:'
        - '+     - $comment: tidegate:/code'
        - '+       properties:'
        - '+         code:'
        - '+           type: integer'
      effects:
      - destructive: true
        field: code
        from: JSON
        materialization: acmeCo/warehouse
        message: public.orders is dropped and created again, because column "code"
          cannot be converted from JSON to BIGINT. It is incomplete until the backfill
          ends, and rows that the collection no longer holds are lost. Any column
          left behind by an earlier selection, or added by hand, vanishes too
        table: public.orders
        to: BIGINT
        type: TableRecreated
        unverified: false
      name: acmeCo/orders
      type: collection
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '+ backfill: 1'
      effects: []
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
          field: code
          from: JSON
          materialization: acmeCo/warehouse
          message: public.orders is dropped and created again, because column "code"
            cannot be converted from JSON to BIGINT. It is incomplete until the backfill
            ends, and rows that the collection no longer holds are lost. Any column
            left behind by an earlier selection, or added by hand, vanishes too
          table: public.orders
          to: BIGINT
          type: TableRecreated
          unverified: false
        given: false
        id: f361d42b1eab
      file: manifests.yaml
      kind: ReadSchemaOverride
      message: Live in acmeCo/orders
      name: code
      publishes: true
      reason: Published
      target: acmeCo/orders
      violations: []
      warnings:
      - field: /code
        message: 'collection acmeCo/orders: /code no longer takes [string], so stored
          documents that have such a value fail when they are read; set notBefore
          in a FieldSelection to skip them'
        reason: OldDocuments
    result: NeedsApproval
    specs:
    - diffs:
      - bindings: []
        lines:
        - '  readSchema:'
        - '    allOf:'
        - '+     - $comment: tidegate:/code'
        - '+       properties:'
        - '+         code:'
        - '+           type: integer'
      effects:
      - destructive: true
        field: code
        from: JSON
        materialization: acmeCo/warehouse
        message: public.orders is dropped and created again, because column "code"
          cannot be converted from JSON to BIGINT. It is incomplete until the backfill
          ends, and rows that the collection no longer holds are lost. Any column
          left behind by an earlier selection, or added by hand, vanishes too
        table: public.orders
        to: BIGINT
        type: TableRecreated
        unverified: false
      name: acmeCo/orders
      type: collection
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '+ backfill: 1'
      effects: []
      name: acmeCo/warehouse
      type: materialization
