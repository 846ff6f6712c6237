apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: data-production
resources:
  - ../base
  - connection.yaml
transformers:
  - tenant.yaml
