# A DDL does not alter a column that exists. The Backfill re-creates the table, after an approval:
# it turns always_drop_tables_on_backfill on, and off again afterwards.
apiVersion: tidegate.dev/v1alpha1
kind: ColumnTypeOverride
metadata:
  name: change-existing-column
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  columns:
    - {field: another_field, ddl: "VARCHAR(255)"}
---
apiVersion: tidegate.dev/v1alpha1
kind: Backfill
metadata:
  name: change-existing-column
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  mode: Recreate
