image:
  # Build the image from the project's Dockerfile, and push it where your nodes can pull it.
  repository: stowage
  tag: ""  # The chart's appVersion by default.
  pullPolicy: IfNotPresent
  pullSecrets: []

# Places the pods whose spec.schedulerName is one of the profiles below.
scheduler:
  enabled: true
  # Places nothing, and judges the binds of the cluster's own scheduler, with one replica and no right to write.
  shadow: false

# Moves running pods. With scheduler.enabled=false it runs alone, and predicts where the cluster's scheduler will put them.
rebalancer:
  enabled: false
  interval: 5m
  dryRun: false
  # A DeschedulerPolicy, without its apiVersion and kind.
  policy:
    profiles:
      - name: default
        plugins:
          balance:
            enabled: [LowNodeUtilization]
        pluginConfig:
          - name: LowNodeUtilization
            args:
              thresholds: {cpu: 20, memory: 20, pods: 20}
              targetThresholds: {cpu: 70, memory: 70, pods: 70}

# A KubeSchedulerConfiguration, without its apiVersion and kind. The chart names the Lease.
# With no profiles, a scheduler gets one called "stowage", and a shadow or a rebalancer alone assumes
# kube-scheduler's defaults. For those two, copy the profiles of the cluster's scheduler here.
config:
  clientConnection: {qps: 200, burst: 400}
  profiles: []

replicas: 2
verbosity: 0
logFormat: json
port: 10259

resources:
  requests: {cpu: 100m, memory: 128Mi}
priorityClassName: system-cluster-critical
nodeSelector: {}
tolerations: []
podAnnotations: {}

# Added to the container as they are, such as --strict-budgets, HTTPS_PROXY, or a certificate and its mount.
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# The first two need the Prometheus Operator. Give them the labels that your Prometheus selects by.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
# A ConfigMap for Grafana's dashboard sidecar.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}
