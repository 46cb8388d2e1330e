# Two nodes whose GPUs a DRA driver publishes, and a workload that needs pairs of them under one PCIe root.
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors:
  - cel: {expression: "device.driver == 'gpu.nvidia.com'"}
---
apiVersion: v1
kind: Node
metadata: {name: gpu-a}
status:
  allocatable: {cpu: "64", memory: 512Gi, pods: "110"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-a-gpus}
spec:
  driver: gpu.nvidia.com
  nodeName: gpu-a
  pool: {name: gpu-a, generation: 1, resourceSliceCount: 1}
  devices:
  - name: gpu-0
    attributes: {resource.kubernetes.io/pcieRoot: {string: "pci0000:10"}}
    capacity: {memory: {value: 80Gi}}
  - name: gpu-1
    attributes: {resource.kubernetes.io/pcieRoot: {string: "pci0000:10"}}
    capacity: {memory: {value: 80Gi}}
  - name: gpu-2
    attributes: {resource.kubernetes.io/pcieRoot: {string: "pci0000:20"}}
    capacity: {memory: {value: 80Gi}}
---
apiVersion: v1
kind: Node
metadata: {name: gpu-b}
status:
  allocatable: {cpu: "64", memory: 512Gi, pods: "110"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-b-gpus}
spec:
  driver: gpu.nvidia.com
  nodeName: gpu-b
  pool: {name: gpu-b, generation: 1, resourceSliceCount: 1}
  devices:
  - name: gpu-0
    attributes: {resource.kubernetes.io/pcieRoot: {string: "pci0000:10"}}
    capacity: {memory: {value: 80Gi}}
  - name: gpu-1
    attributes: {resource.kubernetes.io/pcieRoot: {string: "pci0000:20"}}
    capacity: {memory: {value: 80Gi}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: pair, namespace: ml}
spec:
  spec:
    devices:
      requests:
      - name: gpus
        exactly:
          deviceClassName: gpu.nvidia.com
          count: 2
          selectors:
          - cel: {expression: "device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('40Gi')) >= 0"}
      constraints:
      - matchAttribute: resource.kubernetes.io/pcieRoot
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: train, namespace: ml}
spec:
  replicas: 2
  selector:
    matchLabels: {app: train}
  template:
    metadata:
      labels: {app: train}
    spec:
      resourceClaims:
      - {name: pair, resourceClaimTemplateName: pair}
      containers:
      - name: train
        image: train
        resources:
          requests: {cpu: "8", memory: 64Gi}
          claims: [{name: pair}]
