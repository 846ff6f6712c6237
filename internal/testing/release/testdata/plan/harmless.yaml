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
      - message: 'A DDL does not alter a column that exists, so these keep their type:
          "total" in public.orders. Create a Backfill with mode Recreate'
        reason: RecreateRequired
    - approvals: []
      file: manifests.yaml
      kind: FieldProjection
      message: Live in acmeCo/orders
      name: zip
      publishes: true
      reason: Published
      target: acmeCo/orders
      violations: []
      warnings: []
    - approvals: []
      file: manifests.yaml
      kind: FieldSelection
      message: Live in acmeCo/warehouse
      name: orders
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: notes
        message: 'binding public.orders: the column of field "notes" is left in place,
          with its data. To remove it, wait until this is effective and run: ALTER
          TABLE "public"."orders" DROP COLUMN "notes";'
        reason: ColumnLeftInPlace
      - field: address/city
        message: 'binding public.orders: only inference knows field "address/city",
          so a dataflow reset will fail to publish. To protect it, add a ReadSchemaOverride
          with collection: acmeCo/orders and fields: [{path: "/address/city", schema:
          {type: ["string"]}}]'
        reason: OnlyInferred
      - field: notes
        message: 'binding public.orders: the values of "notes" still reach the destination
          inside flow_document; to keep a value out, use a FieldRedaction'
        reason: StillReachable
    - approvals: []
      file: manifests.yaml
      kind: ReadSchemaOverride
      message: Live in acmeCo/orders
      name: region
      publishes: true
      reason: Published
      target: acmeCo/orders
      violations: []
      warnings: []
    result: Ready
    specs:
    - diffs:
      - bindings: []
        lines:
        - '  readSchema:'
        - '    allOf:'
        - '+     - $comment: tidegate:/region'
        - '+       properties:'
        - '+         region:'
        - '+           type: string'
        - '+ projections:'
        - '+   zip: /address/zip'
      effects:
      - destructive: false
        field: zip
        materialization: acmeCo/warehouse
        message: column "zip" of public.orders is added as TEXT; existing rows have
          no value for it until they are written again
        table: public.orders
        to: TEXT
        type: ColumnAdded
        unverified: false
      name: acmeCo/orders
      type: collection
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '  fields:'
        - '+   require:'
        - '+     address/city: {}'
        - '+     total:'
        - '+       DDL: NUMERIC(20,5)'
        - '+   exclude:'
        - +     - notes
      effects:
      - destructive: false
        field: address/city
        materialization: acmeCo/warehouse
        message: column "address/city" of public.orders is added as TEXT; existing
          rows have no value for it until they are written again
        table: public.orders
        to: TEXT
        type: ColumnAdded
        unverified: false
      - destructive: false
        field: notes
        from: TEXT
        materialization: acmeCo/warehouse
        message: column "notes" of public.orders is no longer written; it stays in
          the table with its old values
        table: public.orders
        type: NoLongerWritten
        unverified: false
      - destructive: false
        field: total
        from: DOUBLE PRECISION
        materialization: acmeCo/warehouse
        message: column "total" of public.orders keeps its type DOUBLE PRECISION;
          it becomes NUMERIC(20,5) only when the table is re-created, as by a Backfill
          with mode Recreate
        table: public.orders
        to: NUMERIC(20,5)
        type: DDLPending
        unverified: false
      name: acmeCo/warehouse
      type: materialization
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
      - message: 'A DDL does not alter a column that exists, so these keep their type:
          "total" in public.orders. Create a Backfill with mode Recreate'
        reason: RecreateRequired
    - approvals: []
      file: manifests.yaml
      kind: FieldProjection
      message: Live in acmeCo/orders
      name: zip
      publishes: true
      reason: Published
      target: acmeCo/orders
      violations: []
      warnings: []
    - approvals: []
      file: manifests.yaml
      kind: FieldSelection
      message: Live in acmeCo/warehouse
      name: orders
      publishes: true
      reason: Published
      target: acmeCo/warehouse
      violations: []
      warnings:
      - field: notes
        message: 'binding public.orders: the column of field "notes" is left in place,
          with its data. To remove it, wait until this is effective and run: ALTER
          TABLE "public"."orders" DROP COLUMN "notes";'
        reason: ColumnLeftInPlace
      - field: address/city
        message: 'binding public.orders: only inference knows field "address/city",
          so a dataflow reset will fail to publish. To protect it, add a ReadSchemaOverride
          with collection: acmeCo/orders and fields: [{path: "/address/city", schema:
          {type: ["string"]}}]'
        reason: OnlyInferred
      - field: notes
        message: 'binding public.orders: the values of "notes" still reach the destination
          inside flow_document; to keep a value out, use a FieldRedaction'
        reason: StillReachable
    - approvals: []
      file: manifests.yaml
      kind: ReadSchemaOverride
      message: Live in acmeCo/orders
      name: region
      publishes: true
      reason: Published
      target: acmeCo/orders
      violations: []
      warnings: []
    result: Ready
    specs:
    - diffs:
      - bindings: []
        lines:
        - '  readSchema:'
        - '    allOf:'
        - '+     - $comment: tidegate:/region'
        - '+       properties:'
        - '+         region:'
        - '+           type: string'
        - '+ projections:'
        - '+   zip: /address/zip'
      effects:
      - destructive: false
        field: zip
        materialization: acmeCo/warehouse
        message: column "zip" of public.orders is added as TEXT; existing rows have
          no value for it until they are written again
        table: public.orders
        to: TEXT
        type: ColumnAdded
        unverified: false
      name: acmeCo/orders
      type: collection
    - diffs:
      - bindings:
        - public.orders
        lines:
        - '  fields:'
        - '+   require:'
        - '+     address/city: {}'
        - '+     total:'
        - '+       DDL: NUMERIC(20,5)'
        - '+   exclude:'
        - +     - notes
      effects:
      - destructive: false
        field: address/city
        materialization: acmeCo/warehouse
        message: column "address/city" of public.orders is added as TEXT; existing
          rows have no value for it until they are written again
        table: public.orders
        to: TEXT
        type: ColumnAdded
        unverified: false
      - destructive: false
        field: notes
        from: TEXT
        materialization: acmeCo/warehouse
        message: column "notes" of public.orders is no longer written; it stays in
          the table with its old values
        table: public.orders
        type: NoLongerWritten
        unverified: false
      - destructive: false
        field: total
        from: DOUBLE PRECISION
        materialization: acmeCo/warehouse
        message: column "total" of public.orders keeps its type DOUBLE PRECISION;
          it becomes NUMERIC(20,5) only when the table is re-created, as by a Backfill
          with mode Recreate
        table: public.orders
        to: NUMERIC(20,5)
        type: DDLPending
        unverified: false
      name: acmeCo/warehouse
      type: materialization
