# An excluded column stays in its table, with its data. Re-creating the table, after an approval, removes it.
apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: remove-excluded-column
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  exclude: [sensitive_data]
---
apiVersion: tidegate.dev/v1alpha1
kind: Backfill
metadata:
  name: remove-excluded-column
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  mode: Recreate
