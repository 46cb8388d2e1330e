apiVersion: apps/v1
kind: Deployment
{{ include "stowage.metadata" . }}
spec:
  replicas: {{ if .Values.scheduler.shadow }}{{ min 1 (int .Values.replicas) }}{{ else }}{{ .Values.replicas }}{{ end }}
  selector:
    matchLabels:
      {{- include "stowage.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "stowage.labels" . | nindent 8 }}
      annotations:
        # The files are read once, so a change to them must roll the pods.
        checksum/config: {{ include (print .Template.BasePath "/config.yaml") . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ include "stowage.name" . }}
      priorityClassName: {{ .Values.priorityClassName | quote }}
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "stowage.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: stowage
          image: "{{ .Values.image.repository }}:{{ include "stowage.tag" . }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --config=/etc/stowage/config.yaml
            - --secure-port={{ .Values.port }}
            - --logging-format={{ .Values.logFormat }}
            - --v={{ .Values.verbosity }}
            {{- if .Values.scheduler.shadow }}
            - --shadow
            {{- end }}
            {{- if .Values.rebalancer.enabled }}
            - --policy=/etc/stowage/policy.yaml
            - --descheduling-interval={{ .Values.rebalancer.interval }}
            {{- if .Values.rebalancer.dryRun }}
            - --dry-run
            {{- end }}
            {{- if not .Values.scheduler.enabled }}
            - --rebalance-only
            {{- /* This mode takes the config to be another scheduler's, and ignores its leaderElection. */}}
            - --leader-elect-resource-name={{ include "stowage.name" . }}
            - --leader-elect-resource-namespace={{ .Release.Namespace }}
            {{- $flags := dict "leaderElect" "" "leaseDuration" "-lease-duration" "renewDeadline" "-renew-deadline" "retryPeriod" "-retry-period" }}
            {{- range $key, $value := .Values.config.leaderElection }}
            {{- if hasKey $flags $key }}
            - --leader-elect{{ get $flags $key }}={{ $value }}
            {{- end }}
            {{- end }}
            {{- end }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env: {{ toJson .Values.extraEnv }}
          ports:
            - {name: https, containerPort: {{ .Values.port }}}
          livenessProbe:
            httpGet: {path: /livez, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/stowage, readOnly: true}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "stowage.name" . }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
