# Overrides several columns of one table.
apiVersion: tidegate.dev/v1alpha1
kind: ColumnTypeOverride
metadata:
  name: several-columns
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  columns:
    - {field: revenue, castToString: true}
    - {field: large_integer, ddl: "DECIMAL(38,0)"}
