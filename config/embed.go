// Package config embeds the manifests, so that the binary can install itself without a checkout.
package config

import "embed"

// FS holds config/default with all that it names, the Argo CD settings and the monitoring assets.
//
//go:embed default crd/*.yaml rbac manager argocd/argocd-cm.yaml prometheus
var FS embed.FS
