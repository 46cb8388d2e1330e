{{- if not (or .Values.scheduler.enabled .Values.rebalancer.enabled) }}
{{- fail "nothing would run: set scheduler.enabled or rebalancer.enabled" }}
{{- end }}
{{- if and .Values.scheduler.shadow (or .Values.rebalancer.enabled (not .Values.scheduler.enabled)) }}
{{- fail "scheduler.shadow runs alone: install the rebalancer as another release" }}
{{- end }}
{{- $config := deepCopy .Values.config }}
{{- if and (include "stowage.schedules" .) (not $config.profiles) }}
{{- $_ := set $config "profiles" (list (dict "schedulerName" "stowage")) }}
{{- end }}
{{- if include "stowage.schedules" . }}
{{- $lease := dict "resourceName" (include "stowage.name" .) "resourceNamespace" .Release.Namespace }}
{{- $config = mergeOverwrite $config (dict "leaderElection" $lease) }}
{{- end }}
{{- if and (not .Values.scheduler.shadow) (gt (int .Values.replicas) 1) (eq (toString (dig "leaderElection" "leaderElect" true $config)) "false") }}
{{- fail "replicas would compete: set replicas to 1, or leave leader election on" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
{{ include "stowage.metadata" . }}
data:
  config.yaml: |
    apiVersion: kubescheduler.config.k8s.io/v1
    kind: KubeSchedulerConfiguration
    {{- toYaml $config | nindent 4 }}
  {{- if .Values.rebalancer.enabled }}
  policy.yaml: |
    apiVersion: descheduler/v1alpha2
    kind: DeschedulerPolicy
    {{- toYaml .Values.rebalancer.policy | nindent 4 }}
  {{- end }}
