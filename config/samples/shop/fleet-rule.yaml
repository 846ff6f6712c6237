# A rule for every table of the shop, also for tables and fields that arrive later.
apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: no-sensitive-columns
spec:
  materialization: acmeCo/warehouse
  binding:
    sourcePrefix: acmeCo/
  excludeMatching: ["sensitive_*"]
