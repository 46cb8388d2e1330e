# One node of a larger type in each zone of demo.yaml, to ask how many could replace its general pool.
apiVersion: v1
kind: Node
metadata:
  name: large-a
  labels: {kubernetes.io/hostname: large-a, topology.kubernetes.io/zone: eu-1a, pool: large}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "58"}
---
apiVersion: v1
kind: Node
metadata:
  name: large-b
  labels: {kubernetes.io/hostname: large-b, topology.kubernetes.io/zone: eu-1b, pool: large}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "58"}
---
apiVersion: v1
kind: Node
metadata:
  name: large-c
  labels: {kubernetes.io/hostname: large-c, topology.kubernetes.io/zone: eu-1c, pool: large}
status:
  allocatable: {cpu: "8", memory: 32Gi, pods: "58"}
