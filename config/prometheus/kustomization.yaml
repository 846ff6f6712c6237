apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service_monitor.yaml
  - rules.yaml
configMapGenerator:
  - name: tidegate-dashboard
    namespace: tidegate-system
    files: [tidegate.json]
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: "1"
