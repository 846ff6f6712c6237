# A dataflow reset clears the inferred schema. A required field that is defined here outlives that.
apiVersion: tidegate.dev/v1alpha1
kind: ReadSchemaOverride
metadata:
  name: survive-reset
spec:
  collection: acmeCo/customers
  fields:
    - path: /address/city
      schema: {type: string}
---
apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: survive-reset
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/customers
  require: [address/city]
