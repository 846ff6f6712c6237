# Brings back a pruned field deep in the document. The form with fields[].path says the same in fewer lines.
apiVersion: tidegate.dev/v1alpha1
kind: ReadSchemaOverride
metadata:
  name: pruned-nested-field
spec:
  collection: acmeCo/orders
  schema:
    type: object
    properties:
      fields:
        type: object
        properties:
          project:
            type: object
            properties:
              id:
                type: string
                format: integer
                minLength: 1
                maxLength: 16
