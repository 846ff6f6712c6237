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
          message: 'public.orders is dropped and created again, because the column
            of field "address/city" does not fit (conflict for field "address/city":
            field is within the desired depth but connector cannot support this field
            without a backfill (Field ''address/city'' is already being materialized
            as endpoint type ''BOOLEAN'' but endpoint type ''TEXT'' is required by
            its schema ''{ type: [string] }'')). It is incomplete until the backfill
            ends, and rows that the collection no longer holds are lost'
          table: public.orders
          type: TableRecreated
          unverified: false
        given: false
        id: c9e94feae853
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
        - '-   recommended: 0'
        - '+   recommended: 2'
        - '+ backfill: 1'
      effects:
      - destructive: true
        materialization: acmeCo/warehouse
        message: 'public.orders is dropped and created again, because the column of
          field "address/city" does not fit (conflict for field "address/city": field
          is within the desired depth but connector cannot support this field without
          a backfill (Field ''address/city'' is already being materialized as endpoint
          type ''BOOLEAN'' but endpoint type ''TEXT'' is required by its schema ''{
          type: [string] }'')). It is incomplete until the backfill ends, and rows
          that the collection no longer holds are lost'
        table: public.orders
        type: TableRecreated
        unverified: false
      name: acmeCo/warehouse
      type: materialization
