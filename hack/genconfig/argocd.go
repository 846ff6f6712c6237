package main

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"text/template"

	"tidegate.dev/tidegate/api/v1alpha1"
)

//go:embed argocd.tmpl
var argoTemplates string

// writeArgoCD puts the Lua scripts under one key for each kind. A wildcard would take over a key that the user's
// other entries share, and actions have none.
func writeArgoCD(config string) error {
	dir := filepath.Join(config, "argocd")
	templates := template.New("argocd")
	templates.Funcs(template.FuncMap{
		"indent": indent,
		"lua":    func(names ...string) (string, error) { return joinScripts(filepath.Join(dir, "lua"), names) },
		"include": func(name string, kinds []string) (string, error) {
			var text strings.Builder
			err := templates.ExecuteTemplate(&text, name, kinds)
			return text.String(), err
		},
	})
	if _, err := templates.Parse(argoTemplates); err != nil {
		return err
	}
	for _, name := range []string{"argocd-cm.yaml", "values.yaml"} {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, name, kinds()); err != nil {
			return err
		}
		if err := writeFile(filepath.Join(dir, name), text.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func kinds() []string {
	names := []string{reflect.TypeFor[v1alpha1.EstuaryConnection]().Name()}
	for _, kind := range v1alpha1.KindsWithPolicy() {
		names = append(names, reflect.TypeOf(kind.Object).Elem().Name())
	}
	return names
}

// joinScripts makes one script of several, since a script in Argo CD cannot load another.
func joinScripts(dir string, names []string) (string, error) {
	var scripts []string
	for _, name := range names {
		script, err := os.ReadFile(filepath.Join(dir, name+".lua"))
		if err != nil {
			return "", err
		}
		scripts = append(scripts, string(script))
	}
	return strings.Join(scripts, "\n"), nil
}

func indent(width int, text string) string {
	var indented strings.Builder
	for line := range strings.Lines(strings.Trim(text, "\n")) {
		if line != "\n" {
			indented.WriteString(strings.Repeat(" ", width))
		}
		indented.WriteString(line)
	}
	return indented.String()
}
