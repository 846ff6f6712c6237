{{- range list "service_account" "leader_election_role" "leader_election_role_binding" }}
---
{{ include "tidegate.manifest" (list $ (printf "rbac/%s.yaml" .)) }}
{{- end }}

{{- range $builtIn, $name := dict "view" "viewer" "edit" "editor" }}
{{- $role := include "tidegate.manifest" (list $ (printf "rbac/%s_role.yaml" $name)) | fromYaml }}
{{- if get ($.Values.aggregateRoles | default dict) $builtIn }}
  {{- $_ := set $role.metadata "labels" (dict (print "rbac.authorization.k8s.io/aggregate-to-" $builtIn) "true") }}
{{- end }}
---
{{ toYaml $role }}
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
