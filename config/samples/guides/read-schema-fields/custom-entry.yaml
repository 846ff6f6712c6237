# Adds an entry to the allOf of the read schema, where inference does not overwrite it.
apiVersion: tidegate.dev/v1alpha1
kind: ReadSchemaOverride
metadata:
  name: custom-entry
spec:
  collection: acmeCo/ad_events
  schema:
    type: object
    properties:
      your_field:
        type: string
    required: [your_field]
