# Narrows a type that bad documents widened, and skips the period that holds them.
apiVersion: tidegate.dev/v1alpha1
kind: ReadSchemaOverride
metadata:
  name: narrow-type
spec:
  collection: acmeCo/customers
  schema:
    type: object
    properties:
      last_payment_date:
        type: [string, "null"]
---
apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: narrow-type
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/customers
  notBefore: "2026-01-01T00:00:00Z"
