{{- if .Values.policy.enabled }}
{{- $policy := include "tidegate.manifest" (list . "policy/policy.yaml") | fromYaml }}
{{- /* A JSON list of strings is also one in CEL. */}}
{{- $_ := set (first $policy.spec.variables) "expression" (toJson .Values.policy.groups) }}
{{ toYaml $policy }}
---
{{ include "tidegate.manifest" (list . "policy/binding.yaml") }}
{{- end }}
