{{- /* An upgrade with --reuse-values brings none of these values from a chart that lacked them. */}}
{{- if (.Values.serviceMonitor).enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "stowage.labelledMetadata" (list . "" .Values.serviceMonitor.labels) }}
spec:
  selector:
    matchLabels:
      {{- include "stowage.selector" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      interval: {{ .Values.serviceMonitor.interval | default "30s" }}
      # Prometheus' own token, which must be allowed to get /metrics.
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig: {insecureSkipVerify: true}  # Each replica signs its own certificate.
{{- end }}
{{- if (.Values.prometheusRule).enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "stowage.labelledMetadata" (list . "" .Values.prometheusRule.labels) }}
spec:
  {{- $release := printf "job=%q, namespace=%q" (include "stowage.name" .) .Release.Namespace }}
  {{- .Files.Get "files/alerts.yaml" | replace "RELEASE" $release | nindent 2 }}
{{- end }}
{{- if (.Values.dashboard).enabled }}
---
apiVersion: v1
kind: ConfigMap
{{ include "stowage.labelledMetadata" (list . "-dashboard" .Values.dashboard.labels) }}
data:
  stowage.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
