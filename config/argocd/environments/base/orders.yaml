apiVersion: tidegate.dev/v1alpha1
kind: ReadSchemaOverride
metadata:
  name: orders
spec:
  collection: orders
  connectionRef: {name: default}
  fields:
    - path: /revenue
      schema: {type: number}
