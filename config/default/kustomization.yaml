apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# The binary reads these lists too, and nothing else: a patch or a transformer here would not reach it.
resources:
  - namespace.yaml
  - ../crd
  - ../rbac
  - ../manager
