# Forces the types of three columns. The column revenue exists, so its DDL waits for orders-backfill.yaml.
apiVersion: tidegate.dev/v1alpha1
kind: ColumnTypeOverride
metadata:
  name: orders
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/orders
  columns:
    - {field: revenue, ddl: "NUMERIC(20,5)"}
    - {field: barcode, castToString: true}
    - {field: shipped_on, ignoreStringFormat: true}
