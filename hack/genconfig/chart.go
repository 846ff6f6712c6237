package main

import (
	"os"
	"path/filepath"
)

// writeChart copies the manifests into the chart, since Helm reads nothing outside it.
func writeChart(config string) error {
	generated := filepath.Join(config, "helm", "tidegate", "generated")
	if err := os.RemoveAll(generated); err != nil {
		return err
	}
	for _, dir := range []string{"crd", "rbac", "manager", "policy", "prometheus"} {
		if err := copyManifests(filepath.Join(config, dir), filepath.Join(generated, dir)); err != nil {
			return err
		}
	}
	return nil
}

func copyManifests(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if ext := filepath.Ext(name); name == "kustomization.yaml" || ext != ".yaml" && ext != ".json" {
			continue
		}
		text, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return err
		}
		if err := writeFile(filepath.Join(to, name), text); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}
