# Selects fields at any depth, insists on two, and leaves two out.
apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: require-and-exclude
spec:
  materialization: acmeCo/warehouse
  binding:
    source: acmeCo/ad_events
  recommended: true
  require: [deeply/nested/field, another_field]
  exclude: [sensitive_data, debug_info]
