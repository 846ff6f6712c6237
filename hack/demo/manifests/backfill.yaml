apiVersion: tidegate.dev/v1alpha1
kind: Backfill
metadata: {name: exact-revenue}
spec:
  materialization: acmeCo/warehouse
  binding: {source: acmeCo/orders}
  mode: Recreate
