apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: tidegate
  namespace: tidegate-system
  labels:
    app.kubernetes.io/name: tidegate
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: tidegate
  endpoints:
    - port: metrics
