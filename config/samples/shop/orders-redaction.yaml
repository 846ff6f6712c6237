# Keeps two values out of the collection itself. What is not captured is lost, so this waits for an approval.
apiVersion: tidegate.dev/v1alpha1
kind: FieldRedaction
metadata:
  name: orders
spec:
  collection: acmeCo/orders
  fields:
    - {path: /customer/email, strategy: sha256}
    - {path: /ssn, strategy: block}
