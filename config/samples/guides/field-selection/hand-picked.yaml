# Selects only what the connector needs and what is named. Columns that are being written stay until a Backfill.
apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: hand-picked
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  recommended: 0
  require: [occurred_at, revenue]
