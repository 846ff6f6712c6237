apiVersion: v1
kind: Service
metadata:
  name: tidegate-metrics
  namespace: tidegate-system
  labels:
    app.kubernetes.io/name: tidegate
spec:
  selector:
    app.kubernetes.io/name: tidegate
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
