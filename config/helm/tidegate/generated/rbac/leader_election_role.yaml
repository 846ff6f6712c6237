apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: tidegate-leader-election
  namespace: tidegate-system
rules:
  # RBAC cannot limit create to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [tidegate]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
