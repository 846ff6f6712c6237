apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - tidegate.dev_backfills.yaml
  - tidegate.dev_columntypeoverrides.yaml
  - tidegate.dev_estuaryconnections.yaml
  - tidegate.dev_fieldprojections.yaml
  - tidegate.dev_fieldredactions.yaml
  - tidegate.dev_fieldselections.yaml
  - tidegate.dev_readschemaoverrides.yaml
  - tidegate.dev_redactionpolicies.yaml
