{{- range list "service_account" "leader_election_role" "leader_election_role_binding" "viewer_role" "editor_role" }}
---
{{ include "tidegate.manifest" (list $ (printf "rbac/%s.yaml" .)) }}
{{- end }}

{{- $role := include "tidegate.manifest" (list . "rbac/role.yaml") | fromYaml }}
{{- $binding := include "tidegate.manifest" (list . "rbac/role_binding.yaml") | fromYaml }}
{{- range .Values.namespaces | default list | uniq }}
---
{{ mergeOverwrite $role (dict "kind" "Role" "metadata" (dict "namespace" .)) | toYaml }}
---
{{ mergeOverwrite $binding (dict "kind" "RoleBinding" "metadata" (dict "namespace" .) "roleRef" (dict "kind" "Role")) | toYaml }}
{{- else }}
---
{{ toYaml $role }}
---
{{ toYaml $binding }}
{{- end }}
