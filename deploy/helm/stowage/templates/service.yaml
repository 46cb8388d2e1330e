# Headless, so that Prometheus finds each replica.
apiVersion: v1
kind: Service
{{ include "stowage.metadata" . }}
spec:
  clusterIP: None
  selector:
    {{- include "stowage.selector" . | nindent 4 }}
  ports:
    - {name: https, port: {{ .Values.port }}, targetPort: https}
