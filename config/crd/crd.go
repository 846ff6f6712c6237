// Package crd embeds the generated CustomResourceDefinitions.
package crd

import "embed"

// Files holds one file per kind, named tidegate.dev_<plural>.yaml.
//
//go:embed tidegate.dev_*.yaml
var Files embed.FS
