apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - connection.yaml
  - collections/orders.yaml
  - materializations/warehouse.yaml
