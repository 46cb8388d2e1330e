# A pod with a value for every key of `order`.
kind: Pod
metadata:
  name: measured
  uid: measured
  creationTimestamp: "2026-01-01T00:00:00Z"
  labels: {koordinator.sh/qosClass: BE, koordinator.sh/priority-class: koord-batch}
  annotations:
    controller.kubernetes.io/pod-deletion-cost: "-5"
    scheduling.koordinator.sh/eviction-cost: "7"
    descheduler.alpha.kubernetes.io/prefer-no-eviction: ""
spec: {nodeName: a1, priority: 5500, containers: [{name: main, resources: {requests: {cpu: 200m}}}]}
status: {phase: Running, startTime: "2026-01-01T00:00:00Z"}
---
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetrics
metadata: {name: measured, namespace: default}
containers: [{name: main, usage: {cpu: 900m, memory: 1Gi}}]
