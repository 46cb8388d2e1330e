# Two racks of GPU nodes, and a training job that needs three of them in one rack.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata: {name: gpu-a1, labels: {kubernetes.io/hostname: gpu-a1, example.com/rack: a}}
  status: {allocatable: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8, pods: 110}}
- apiVersion: v1
  kind: Node
  metadata: {name: gpu-a2, labels: {kubernetes.io/hostname: gpu-a2, example.com/rack: a}}
  status: {allocatable: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8, pods: 110}}
- apiVersion: v1
  kind: Node
  metadata: {name: gpu-b1, labels: {kubernetes.io/hostname: gpu-b1, example.com/rack: b}}
  status: {allocatable: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8, pods: 110}}
- apiVersion: v1
  kind: Node
  metadata: {name: gpu-b2, labels: {kubernetes.io/hostname: gpu-b2, example.com/rack: b}}
  status: {allocatable: {cpu: 64, memory: 512Gi, nvidia.com/gpu: 8, pods: 110}}
- apiVersion: scheduling.x-k8s.io/v1alpha1
  kind: PodGroup
  metadata: {name: train, namespace: ml}
  spec: {minMember: 3}
- apiVersion: batch/v1
  kind: Job
  metadata: {name: train, namespace: ml}
  spec:
    parallelism: 3
    completions: 3
    template:
      metadata:
        labels: {scheduling.x-k8s.io/pod-group: train}
        annotations: {kueue.x-k8s.io/podset-required-topology: example.com/rack}
      spec:
        restartPolicy: Never
        containers:
        - name: main
          image: train:1
          resources: {limits: {nvidia.com/gpu: 8}}
