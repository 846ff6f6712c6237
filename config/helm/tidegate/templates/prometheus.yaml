{{- range $path, $options := dict "service_monitor.yaml" .Values.serviceMonitor "rules.yaml" .Values.prometheusRule }}
{{- if $options.enabled }}
{{- $object := include "tidegate.manifest" (list $ (print "prometheus/" $path)) | fromYaml }}
{{- $_ := mergeOverwrite $object.metadata.labels ($options.labels | default dict) }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}

{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tidegate-dashboard
  namespace: {{ quote .Release.Namespace }}
  labels:
    grafana_dashboard: "1"
data:
  tidegate.json: {{ .Files.Get "generated/prometheus/tidegate.json" | quote }}
{{- end }}
