# Defines two fields that inference pruned, and narrows two that it knows.
apiVersion: tidegate.dev/v1alpha1
kind: ReadSchemaOverride
metadata:
  name: orders
spec:
  collection: acmeCo/orders
  fields:
    - path: /fields/project/id
      schema: {type: string, format: integer, maxLength: 16}
    - path: /status
      schema: {type: string}
      required: true
    - path: /currency
      schema: {type: [string, "null"], default: USD}
  # A whole allOf entry, as Estuary's guide writes it.
  schema:
    type: object
    properties:
      custom_field: {type: string}
