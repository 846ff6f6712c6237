# Needs a refresh token: kubectl create secret generic estuary --from-file=token=FILE
apiVersion: tidegate.dev/v1alpha1
kind: EstuaryConnection
metadata:
  name: default
spec:
  secretRef:
    name: estuary
    key: token
  # The only catalog names that it may be used for.
  prefixes: [acmeCo/]
  # How often to look for drift.
  interval: 1m
