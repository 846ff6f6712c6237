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
{{- if .Values.namespaces }}
{{- /* A binding to a ClusterRole, since the operator can keep only one object through a namespace's deletion. */}}
{{- $name := "tidegate-tenant" }}
{{- $rule := dict "apiGroups" (list "rbac.authorization.k8s.io") "resources" (list "rolebindings") "resourceNames" (list $name) "verbs" (list "patch") }}
---
{{ mergeOverwrite $role (dict "metadata" (dict "name" $name) "rules" (append $role.rules $rule)) | toYaml }}
{{- range uniq .Values.namespaces }}
---
{{ mergeOverwrite $binding (dict "kind" "RoleBinding" "metadata" (dict "name" $name "namespace" .) "roleRef" (dict "name" $name)) | toYaml }}
{{- end }}
{{- else }}
---
{{ toYaml $role }}
---
{{ toYaml $binding }}
{{- end }}
