apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata: {name: orders}
spec:
  materialization: acmeCo/warehouse
  binding: {source: acmeCo/orders}
  require: [customer/address/city, fields/project/id]
  exclude: [debug_info]
---
apiVersion: tidegate.dev/v1alpha1
kind: ColumnTypeOverride
metadata: {name: orders}
spec:
  materialization: acmeCo/warehouse
  binding: {source: acmeCo/orders}
  columns:
    - {field: barcode, castToString: true}
---
apiVersion: tidegate.dev/v1alpha1
kind: ReadSchemaOverride
metadata: {name: orders}
spec:
  collection: acmeCo/orders
  fields:
    - {path: /fields/project/id, schema: {type: string}} # pruned by inference
