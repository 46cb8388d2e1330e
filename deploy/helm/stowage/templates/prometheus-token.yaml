{{- /* The one Secret that the rebalancer may read is the one that its policy names. */}}
{{- if .Values.rebalancer.enabled }}
{{- range .Values.rebalancer.policy.metricsProviders }}
{{- with dig "prometheus" "authToken" "secretReference" nil . }}
{{- $name := printf "%s:prometheus-token" (include "stowage.clusterName" $) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name | quote }}
  namespace: {{ required "the policy's secretReference needs a namespace" .namespace | quote }}
  labels:
    {{- include "stowage.labels" $ | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ required "the policy's secretReference needs a name" .name | quote }}]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name | quote }}
  namespace: {{ .namespace | quote }}
  labels:
    {{- include "stowage.labels" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ include "stowage.name" $ }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
{{- end }}
