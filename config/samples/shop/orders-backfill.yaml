# Drops public.orders and loads it again, once, after an approval. That applies the DDL and removes excluded columns.
apiVersion: tidegate.dev/v1alpha1
kind: Backfill
metadata:
  name: orders-new-ddl
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/orders
  mode: Recreate
