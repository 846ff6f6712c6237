apiVersion: tidegate.dev/v1alpha1
kind: ReadSchemaOverride
metadata:
  name: orders
spec:
  collection: acmeCo/orders
  fields:
    - path: /revenue
      schema: {type: number}
