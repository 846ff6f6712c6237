apiVersion: tidegate.dev/v1alpha1
kind: FieldRedaction
metadata: {name: ssn}
spec:
  collection: acmeCo/orders
  fields:
    - {path: /ssn, strategy: block}
