# One resource of each kind, for the made-up shop in catalog/.
# The examples in guides/ are alternatives to one another: apply them one at a time.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - connection.yaml
  - shop/orders-selection.yaml
  - shop/orders-column-types.yaml
  - shop/orders-read-schema.yaml
  - shop/orders-projection.yaml
  - shop/orders-redaction.yaml
  - shop/orders-backfill.yaml
  - shop/fleet-rule.yaml
