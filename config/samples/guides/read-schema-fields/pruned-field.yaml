# Brings back a field that inference pruned at its complexity limit.
apiVersion: tidegate.dev/v1alpha1
kind: ReadSchemaOverride
metadata:
  name: pruned-field
spec:
  collection: acmeCo/orders
  schema:
    type: object
    properties:
      custom_field:
        type: string
