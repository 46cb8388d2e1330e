{{- define "stowage.name" -}}
{{- ternary .Release.Name (printf "%s-stowage" .Release.Name) (contains "stowage" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{/* Cluster-wide objects carry the namespace, so that two releases never share one. */}}
{{- define "stowage.clusterName" -}}
{{ .Release.Namespace }}:{{ include "stowage.name" . }}
{{- end -}}

{{- define "stowage.selector" -}}
app.kubernetes.io/name: stowage
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{- define "stowage.labels" -}}
{{ include "stowage.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{- define "stowage.metadata" -}}
metadata:
  name: {{ include "stowage.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "stowage.labels" . | nindent 4 }}
{{- end -}}

{{/* Helm reads an unquoted number as a float, which would print as 2.0260101e+07. The schema refuses a fraction. */}}
{{- define "stowage.tag" -}}
{{- $tag := .Values.image.tag | default .Chart.AppVersion -}}
{{- ternary (int64 $tag) $tag (kindIs "float64" $tag) -}}
{{- end -}}

{{/* Empty unless the release places pods. */}}
{{- define "stowage.schedules" -}}
{{- if and .Values.scheduler.enabled (not .Values.scheduler.shadow) }}true{{ end -}}
{{- end -}}

{{/* Metadata with more labels. It takes a list: the chart's context, a suffix for the name, and the labels. */}}
{{- define "stowage.labelledMetadata" -}}
{{- $chart := index . 0 -}}
metadata:
  name: {{ include "stowage.name" $chart }}{{ index . 1 }}
  namespace: {{ $chart.Release.Namespace | quote }}
  labels: {{ merge (include "stowage.labels" $chart | fromYaml) (index . 2 | default dict) | toJson }}
{{- end -}}
