# Two nodes that tie for every pod.
kind: Node
metadata: {name: twin-1, labels: {kubernetes.io/hostname: twin-1, topology.kubernetes.io/zone: c}}
status: {allocatable: {cpu: "64", memory: 192Gi, pods: "110"}, conditions: [{type: Ready, status: "True"}]}
---
kind: Node
metadata: {name: twin-2, labels: {kubernetes.io/hostname: twin-2, topology.kubernetes.io/zone: c}}
status: {allocatable: {cpu: "64", memory: 192Gi, pods: "110"}, conditions: [{type: Ready, status: "True"}]}
