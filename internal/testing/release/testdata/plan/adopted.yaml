files:
  exitCode: 0
  output:
    basis: Files
    formatVersion: 1
    notes:
    - Files do not say which fields Estuary has selected, nor which columns a table
      has. Both are taken to be what a new binding would get. Tasks outside the catalog
      are not seen.
    resources:
    - approvals: []
      file: manifests.yaml
      kind: ColumnTypeOverride
      message: Live in acmeCo/warehouse
      name: paid
      publishes: false
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: paid
        message: 'binding public.orders: only inference knows field "paid", so a dataflow
          reset will fail to publish. To protect it, add a ReadSchemaOverride with
          collection: acmeCo/orders and fields: [{path: "/paid", schema: {type: ["boolean"]}}]'
        reason: OnlyInferred
    result: NoChanges
    specs: []
validated:
  exitCode: 0
  output:
    basis: DryRuns
    formatVersion: 1
    notes: []
    resources:
    - approvals: []
      file: manifests.yaml
      kind: ColumnTypeOverride
      message: Live in acmeCo/warehouse
      name: paid
      publishes: false
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: paid
        message: 'binding public.orders: only inference knows field "paid", so a dataflow
          reset will fail to publish. To protect it, add a ReadSchemaOverride with
          collection: acmeCo/orders and fields: [{path: "/paid", schema: {type: ["boolean"]}}]'
        reason: OnlyInferred
    result: NoChanges
    specs: []
