apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: estuary
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    - list:
        elements:
          - environment: staging
          - environment: production
  # Removing an environment from the list leaves its resources in the cluster, so that nothing is reverted by accident.
  syncPolicy:
    preserveResourcesOnDeletion: true
  template:
    metadata:
      name: "estuary-{{.environment}}"
    spec:
      project: default
      source:
        repoURL: https://git.example.com/acme/data-platform.git
        targetRevision: main
        path: "estuary/{{.environment}}"
      destination:
        server: https://kubernetes.default.svc
        namespace: "data-{{.environment}}"
      syncPolicy:
        automated:
          prune: true
          selfHeal: true
        syncOptions:
          - CreateNamespace=true
