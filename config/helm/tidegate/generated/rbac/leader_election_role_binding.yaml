apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tidegate-leader-election
  namespace: tidegate-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: tidegate-leader-election
subjects:
  - kind: ServiceAccount
    name: tidegate
    namespace: tidegate-system
