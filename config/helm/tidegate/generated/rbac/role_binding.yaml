apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: tidegate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tidegate
subjects:
  - kind: ServiceAccount
    name: tidegate
    namespace: tidegate-system
