apiVersion: tidegate.dev/v1alpha1
kind: FieldSelection
metadata:
  name: warehouse-orders
spec:
  materialization: warehouse
  connectionRef: {name: default}
  binding:
    source: orders
  exclude: [debug_info]
