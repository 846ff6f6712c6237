apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: estuary
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/acme/data-platform.git
    targetRevision: main
    path: estuary
  destination:
    server: https://kubernetes.default.svc
    namespace: data
  syncPolicy:
    automated:
      prune: true
      selfHeal: true
    syncOptions:
      - CreateNamespace=true
