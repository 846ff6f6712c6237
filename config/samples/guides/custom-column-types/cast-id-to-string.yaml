# Writes a large id as text. The depth belongs to a FieldSelection, and the type to a ColumnTypeOverride.
apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: cast-id-to-string
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  recommended: true
---
apiVersion: tidegate.dev/v1alpha1
kind: ColumnTypeOverride
metadata:
  name: cast-id-to-string
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  columns:
    - {field: CampaignLineItemId, castToString: true}
