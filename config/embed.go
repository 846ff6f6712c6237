// Package config embeds the manifests, so that the binary can install itself without a checkout.
package config

import "embed"

// FS holds config/default with all that it names, and the optional assets.
//
//go:embed default crd/*.yaml rbac manager argocd/argocd-cm.yaml argocd/values.yaml prometheus policy kustomize
var FS embed.FS
