{{- $deployment := include "tidegate.manifest" (list . "manager/deployment.yaml") | fromYaml }}
{{- $pod := $deployment.spec.template.spec }}
{{- $container := first $pod.containers }}

{{- $args := $container.args }}
{{- with .Values.namespaces }}
  {{- $args = concat $args (list (print "--namespaces=" (uniq . | join ",")) "--role-binding=tidegate-tenant") }}
{{- end }}
{{- with .Values.estuary.url }}
  {{- $args = append $args (print "--estuary-url=" .) }}
{{- end }}
{{- with .Values.estuary.restURL }}
  {{- $args = append $args (print "--estuary-rest-url=" .) }}
{{- end }}
{{- $_ := set $container "args" (concat $args (.Values.extraArgs | default list)) }}

{{- if .Values.estuary.restKeySecret.name }}
  {{- $variable := dict "name" "ESTUARY_REST_API_KEY" "valueFrom" (dict "secretKeyRef" .Values.estuary.restKeySecret) }}
  {{- $_ := set $container "env" (append $container.env $variable) }}
{{- end }}

{{- $_ := set $container "env" (concat $container.env (.Values.env | default list)) }}
{{- with .Values.extraVolumes }}
  {{- $_ := set $pod "volumes" . }}
{{- end }}
{{- with .Values.extraVolumeMounts }}
  {{- $_ := set $container "volumeMounts" . }}
{{- end }}
{{- with .Values.podAnnotations }}
  {{- $_ := set $deployment.spec.template.metadata "annotations" . }}
{{- end }}

{{- $_ := set $container "image" (.Values.image | default $container.image) }}
{{- $_ := mergeOverwrite $container.resources (.Values.resources | default dict) }}
{{- $_ := set $deployment.spec "replicas" .Values.replicas }}
{{- range $name, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- if $value }}
    {{- $_ := set $pod $name $value }}
  {{- end }}
{{- end }}
{{ toYaml $deployment }}
---
{{ include "tidegate.manifest" (list . "manager/service.yaml") }}
