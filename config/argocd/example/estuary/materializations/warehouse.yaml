apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: warehouse-orders
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/orders
  exclude: [debug_info]
---
apiVersion: tidegate.dev/v1alpha1
kind: ColumnTypeOverride
metadata:
  name: warehouse-orders
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/orders
  columns:
    - field: revenue
      ddl: NUMERIC(20,5)
