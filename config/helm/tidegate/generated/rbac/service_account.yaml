apiVersion: v1
kind: ServiceAccount
metadata:
  name: tidegate
  namespace: tidegate-system
