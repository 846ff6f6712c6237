# The Secret stays out of Git.
apiVersion: tidegate.dev/v1alpha1
kind: EstuaryConnection
metadata:
  name: default
  annotations:
    # Argo CD applies the connection first and prunes it last.
    argocd.argoproj.io/sync-wave: "-1"
spec:
  secretRef:
    name: estuary
  prefixes: [acmeStaging/]
