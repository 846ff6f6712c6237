{{/*
The chart holds no manifests of its own: go generate copies those of config/ into generated/, and the templates edit them.
This takes the root context and a path there, and gives that manifest, moved to the release's namespace.
*/}}
{{- define "tidegate.manifest" -}}
{{- $root := index . 0 -}}
{{- $path := printf "generated/%s" (index . 1) -}}
{{- $object := $root.Files.Get $path | required (printf "%s is missing: run go generate ./..." $path) | fromYaml -}}
{{- if $object.metadata.namespace -}}
  {{- $_ := set $object.metadata "namespace" $root.Release.Namespace -}}
{{- end -}}
{{- range $object.subjects -}}
  {{- $_ := set . "namespace" $root.Release.Namespace -}}
{{- end -}}
{{- toYaml $object -}}
{{- end -}}
