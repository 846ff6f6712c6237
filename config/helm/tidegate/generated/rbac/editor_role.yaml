# Not aggregated into edit or admin: whoever can set a DDL can run SQL in the destination.
# No status either: status.applied decides conflicts and what a release puts back.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tidegate-editor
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
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
