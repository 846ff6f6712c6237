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
          message: public.customers is emptied, because its source collection was
            reset. It is incomplete until the backfill ends, and rows that the collection
            no longer holds are lost. No dry run can check its columns after a reset,
            and if one does not fit, the table is dropped instead
          table: public.customers
          type: TableTruncated
          unverified: false
        given: false
        id: efb17c989c52
      file: manifests.yaml
      kind: FieldSelection
      message: Live in acmeCo/warehouse
      name: name
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: name
        message: 'binding public.customers: the column of field "name" is left in
          place, with its data. To remove it, wait until this is effective and run:
          ALTER TABLE "public"."customers" DROP COLUMN "name";'
        reason: ColumnLeftInPlace
      - field: name
        message: 'binding public.customers: the values of "name" still reach the destination
          inside flow_document; to keep a value out, use a FieldRedaction'
        reason: StillReachable
    result: NeedsApproval
    specs:
    - diffs:
      - bindings:
        - public.customers
        lines:
        - '  fields:'
        - '+   exclude:'
        - +     - name
        - '+ backfill: 1'
      effects:
      - destructive: true
        materialization: acmeCo/warehouse
        message: public.customers is emptied, because its source collection was reset.
          It is incomplete until the backfill ends, and rows that the collection no
          longer holds are lost. No dry run can check its columns after a reset, and
          if one does not fit, the table is dropped instead
        table: public.customers
        type: TableTruncated
        unverified: false
      name: acmeCo/warehouse
      type: materialization
