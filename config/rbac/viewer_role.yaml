apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidegate-viewer
rules:
  - apiGroups: [tidegate.dev]
    resources:
      - backfills
      - columntypeoverrides
      - estuaryconnections
      - fieldprojections
      - fieldredactions
      - fieldselections
      - readschemaoverrides
      - redactionpolicies
    verbs: [get, list, watch]
