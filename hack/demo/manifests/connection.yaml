apiVersion: tidegate.dev/v1alpha1
kind: EstuaryConnection
metadata: {name: default}
spec:
  secretRef: {name: estuary}
  interval: 5s
