# Makes sure that two fields are present and typed for every reader.
apiVersion: tidegate.dev/v1alpha1
kind: ReadSchemaOverride
metadata:
  name: always-present
spec:
  collection: acmeCo/customers
  schema:
    type: object
    properties:
      id:
        type: string
      status:
        type: string
    required: [id, status]
