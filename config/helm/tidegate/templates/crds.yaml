{{- /* Templates rather than crds/, which Helm never upgrades. Deleting a CRD would delete its resources. */ -}}
{{- if .Values.crds.enabled }}
{{- range $path, $_ := .Files.Glob "generated/crd/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
