# Two GPU nodes with shared cards, and pods that wait for them. See docs/devices.md.
#   stowage schedule -f examples/gpus.yaml --preset gpu-packing
#   stowage explain -f examples/gpus.yaml
apiVersion: v1
kind: Node
metadata:
  name: infer-1
  labels: {kubernetes.io/hostname: infer-1, nvidia.com/gpu.product: T4}
status:
  allocatable: {cpu: "32", memory: 128Gi, pods: "110", nvidia.com/gpu: "3", koordinator.sh/gpu: "300"}
---
apiVersion: v1
kind: Node
metadata:
  name: train-1
  labels: {kubernetes.io/hostname: train-1, nvidia.com/gpu.product: A100}
status:
  allocatable: {cpu: "64", memory: 512Gi, pods: "110", nvidia.com/gpu: "3", koordinator.sh/gpu: "300"}
---
# Koordinator's node agent reports this. Card 1 has failed, so only cards 2 and 3 are a pair on one switch.
apiVersion: scheduling.koordinator.sh/v1alpha1
kind: Device
metadata: {name: train-1}
spec:
  devices:
  - {type: gpu, minor: 0, id: GPU-a0, health: true, topology: {socketID: 0, nodeID: 0, pcieID: "0"}}
  - {type: gpu, minor: 1, id: GPU-a1, health: false, topology: {socketID: 0, nodeID: 0, pcieID: "0"}}
  - {type: gpu, minor: 2, id: GPU-a2, health: true, topology: {socketID: 1, nodeID: 1, pcieID: "1"}}
  - {type: gpu, minor: 3, id: GPU-a3, health: true, topology: {socketID: 1, nodeID: 1, pcieID: "1"}}
---
apiVersion: v1
kind: Pod
metadata:
  name: speech
  namespace: ml
  annotations:
    scheduling.koordinator.sh/device-allocated: >-
      {"gpu": [{"minor": 0, "resources": {"koordinator.sh/gpu-core": "50", "koordinator.sh/gpu-memory-ratio": "50"}}]}
spec:
  nodeName: infer-1
  containers:
  - name: main
    image: registry.example/speech
    resources:
      limits: {cpu: "4", memory: 16Gi, koordinator.sh/gpu: "50"}
---
apiVersion: v1
kind: Pod
metadata:
  name: vision
  namespace: ml
  annotations:
    scheduling.koordinator.sh/device-allocated: >-
      {"gpu": [{"minor": 1, "resources": {"koordinator.sh/gpu-core": "55", "koordinator.sh/gpu-memory-ratio": "55"}}]}
spec:
  nodeName: infer-1
  containers:
  - name: main
    image: registry.example/vision
    resources:
      limits: {cpu: "4", memory: 16Gi, koordinator.sh/gpu: "55"}
---
apiVersion: v1
kind: Pod
metadata:
  name: ranking
  namespace: ml
  annotations:
    scheduling.koordinator.sh/device-allocated: >-
      {"gpu": [{"minor": 2, "resources": {"koordinator.sh/gpu-core": "65", "koordinator.sh/gpu-memory-ratio": "65"}}]}
spec:
  nodeName: infer-1
  containers:
  - name: main
    image: registry.example/ranking
    resources:
      limits: {cpu: "4", memory: 16Gi, koordinator.sh/gpu: "65"}
---
apiVersion: v1
kind: Pod
metadata:
  name: notebook
  namespace: ml
spec:
  containers:
  - name: main
    image: registry.example/notebook
    resources:
      limits: {cpu: "2", memory: 8Gi, koordinator.sh/gpu: "30"}
---
apiVersion: v1
kind: Pod
metadata:
  name: finetune
  namespace: ml
spec:
  containers:
  - name: main
    image: registry.example/finetune
    resources:
      limits: {cpu: "24", memory: 96Gi, nvidia.com/gpu: "2"}
---
apiVersion: v1
kind: Pod
metadata:
  name: embeddings
  namespace: ml
spec:
  nodeSelector: {nvidia.com/gpu.product: T4}
  containers:
  - name: main
    image: registry.example/embeddings
    resources:
      limits: {cpu: "4", memory: 16Gi, koordinator.sh/gpu: "45"}
---
apiVersion: v1
kind: Pod
metadata:
  name: translate
  namespace: ml
spec:
  nodeSelector: {nvidia.com/gpu.product: T4}
  containers:
  - name: main
    image: registry.example/translate
    resources:
      limits: {cpu: "4", memory: 16Gi, koordinator.sh/gpu: "60"}
