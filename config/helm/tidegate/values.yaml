# The whole image reference. A release's chart has its own image here. Empty gives tidegate:dev.
image: ""
# Such as [{name: registry}].
imagePullSecrets: []

# One replica works, and the others wait for its lease.
replicas: 1

# The only namespaces to watch. They must exist. Each gets a RoleBinding, and the operator gets no ClusterRoleBinding.
# Empty watches all.
namespaces: []

estuary:
  # Estuary's API. Empty gives the operator's default.
  url: ""
  # Estuary's REST API, for publishing where GraphQL cannot.
  restURL: ""
  # The Secret, in the release's namespace, that holds the REST API's public key.
  restKeySecret:
    name: ""
    key: key

# More flags for tidegate run, such as [--log-level=debug].
extraArgs: []

# Laid over the defaults: requests of 100m and 128Mi, and a memory limit of 1Gi.
resources: {}

# More environment variables, such as [{name: HTTPS_PROXY, value: "http://proxy:3128"}].
env: []
# More volumes, such as a private CA, and where the operator sees them.
extraVolumes: []
extraVolumeMounts: []

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""

# Adds tidegate's viewer and editor roles to Kubernetes' view and edit roles, and so to admin.
# Whoever can edit a ColumnTypeOverride can run SQL in the destination.
aggregateRoles:
  view: false
  edit: false

# Upgrades update the CRDs, and uninstalling keeps them. Turn this off if something else applies them.
crds:
  enabled: true

# These two need the Prometheus Operator's CRDs. The labels are those that your Prometheus selects by.
serviceMonitor:
  enabled: false
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false

# Lets only these groups set or change the annotation tidegate.dev/approve.
policy:
  enabled: false
  groups: [tidegate-approvers]
