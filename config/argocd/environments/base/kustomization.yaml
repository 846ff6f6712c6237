apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - orders.yaml
  - warehouse.yaml
configurations:
  - name-reference.yaml
