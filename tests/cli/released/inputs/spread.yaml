kind: Pod
metadata: {name: spread-out, labels: {app: spread-out}}
spec:
  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: DoesNotExist}]}]}}}
  topologySpreadConstraints:
  - {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: spread-out}}}
  containers: [{name: main, image: app, resources: {requests: {cpu: 1m}}}]
