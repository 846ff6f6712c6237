# Converts every value to text, and stores it in a column of limited length.
apiVersion: tidegate.dev/v1alpha1
kind: ColumnTypeOverride
metadata:
  name: cast-and-ddl
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  columns:
    - {field: myField, castToString: true, ddl: "VARCHAR(100)"}
