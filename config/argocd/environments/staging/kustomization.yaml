apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: data-staging
resources:
  - ../base
  - connection.yaml
  - trial.yaml
transformers:
  - tenant.yaml
