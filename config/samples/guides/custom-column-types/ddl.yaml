# Replaces the column's definition. Values are written as they are, so they must suit it.
apiVersion: tidegate.dev/v1alpha1
kind: ColumnTypeOverride
metadata:
  name: ddl
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  columns:
    - {field: myField, ddl: "DECIMAL(20,5)"}
