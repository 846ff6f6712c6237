# Not aggregated into edit or admin by default: whoever can set a DDL can run SQL in the destination.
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
      - redactionpolicies
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  # kubectl describe shows events, and they explain a deletion that waits.
  - apiGroups: ["", events.k8s.io]
    resources: [events]
    verbs: [get, list, watch]
