# A small cluster as `kubectl get nodes,pods,rs,pdb,sc,pc -A -o yaml` shows it, cut down to what scheduling reads.
# Six general nodes in three zones, and one tainted GPU node.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: general-a1
    labels: {kubernetes.io/hostname: general-a1, kubernetes.io/os: linux, topology.kubernetes.io/zone: eu-1a, pool: general}
  status:
    allocatable: {cpu: 7910m, memory: 29Gi, pods: "58"}
    conditions: [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Node
  metadata:
    name: general-a2
    labels: {kubernetes.io/hostname: general-a2, kubernetes.io/os: linux, topology.kubernetes.io/zone: eu-1a, pool: general}
  status:
    allocatable: {cpu: 3920m, memory: 14Gi, pods: "58"}
    conditions: [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Node
  metadata:
    name: general-b1
    labels: {kubernetes.io/hostname: general-b1, kubernetes.io/os: linux, topology.kubernetes.io/zone: eu-1b, pool: general}
  status:
    allocatable: {cpu: 7910m, memory: 29Gi, pods: "58"}
    conditions: [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Node
  metadata:
    name: general-b2
    labels: {kubernetes.io/hostname: general-b2, kubernetes.io/os: linux, topology.kubernetes.io/zone: eu-1b, pool: general}
  status:
    allocatable: {cpu: 3920m, memory: 14Gi, pods: "58"}
    conditions: [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Node
  metadata:
    name: general-c1
    labels: {kubernetes.io/hostname: general-c1, kubernetes.io/os: linux, topology.kubernetes.io/zone: eu-1c, pool: general}
  status:
    allocatable: {cpu: 7910m, memory: 29Gi, pods: "58"}
    conditions: [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Node
  metadata:
    name: general-c2
    labels: {kubernetes.io/hostname: general-c2, kubernetes.io/os: linux, topology.kubernetes.io/zone: eu-1c, pool: general}
  status:
    allocatable: {cpu: 3920m, memory: 14Gi, pods: "58"}
    conditions: [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-a1
    labels: {kubernetes.io/hostname: gpu-a1, kubernetes.io/os: linux, topology.kubernetes.io/zone: eu-1a, pool: gpu}
  spec:
    taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]
  status:
    allocatable: {cpu: 15890m, memory: 58Gi, pods: "58", nvidia.com/gpu: "2"}
    conditions: [{type: Ready, status: "True"}]
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: critical}, value: 10000}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: batch}, value: -10}
- apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
  provisioner: disk.csi.example.com
  volumeBindingMode: WaitForFirstConsumer
- apiVersion: storage.k8s.io/v1
  kind: CSINode
  metadata: {name: general-a1}
  spec: {drivers: [{name: disk.csi.example.com, nodeID: general-a1, allocatable: {count: 25}}]}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {namespace: shop, name: api}
  spec: {maxUnavailable: 1, selector: {matchLabels: {app: api}}}
  status: {disruptionsAllowed: 1}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {namespace: shop, name: api, uid: api-rs}
  spec:
    replicas: 4
    selector: {matchLabels: {app: api}}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: shop
    name: api-1
    uid: api-1
    creationTimestamp: "2025-03-01T09:01:00Z"
    labels: {app: api}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: api-rs, controller: true}]
  spec:
    nodeName: general-a1
    priority: 0
    containers: [{name: api, image: "registry.example.com/api:1.4", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:01:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: shop
    name: api-2
    uid: api-2
    creationTimestamp: "2025-03-01T09:02:00Z"
    labels: {app: api}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: api-rs, controller: true}]
  spec:
    nodeName: general-a1
    priority: 0
    containers: [{name: api, image: "registry.example.com/api:1.4", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:02:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: shop
    name: api-3
    uid: api-3
    creationTimestamp: "2025-03-01T09:03:00Z"
    labels: {app: api}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: api-rs, controller: true}]
  spec:
    nodeName: general-b1
    priority: 0
    containers: [{name: api, image: "registry.example.com/api:1.4", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:03:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: shop
    name: api-4
    uid: api-4
    creationTimestamp: "2025-03-01T09:04:00Z"
    labels: {app: api}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api, uid: api-rs, controller: true}]
  spec:
    nodeName: general-c1
    priority: 0
    containers: [{name: api, image: "registry.example.com/api:1.4", resources: {requests: {cpu: 1500m, memory: 3Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:04:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {namespace: shop, name: cache, uid: cache-rs}
  spec:
    replicas: 2
    selector: {matchLabels: {app: cache}}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: shop
    name: cache-1
    uid: cache-1
    creationTimestamp: "2025-03-01T09:05:00Z"
    labels: {app: cache}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: cache, uid: cache-rs, controller: true}]
  spec:
    nodeName: general-a1
    priority: 0
    containers: [{name: cache, image: "registry.example.com/cache:1.4", resources: {requests: {cpu: 500m, memory: 6Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:05:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: shop
    name: cache-2
    uid: cache-2
    creationTimestamp: "2025-03-01T09:06:00Z"
    labels: {app: cache}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: cache, uid: cache-rs, controller: true}]
  spec:
    nodeName: general-b1
    priority: 0
    containers: [{name: cache, image: "registry.example.com/cache:1.4", resources: {requests: {cpu: 500m, memory: 6Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:06:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {namespace: data, name: etl, uid: etl-rs}
  spec:
    replicas: 7
    selector: {matchLabels: {app: etl}}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: data
    name: etl-1
    uid: etl-1
    creationTimestamp: "2025-03-01T09:07:00Z"
    labels: {app: etl}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: etl, uid: etl-rs, controller: true}]
  spec:
    nodeName: general-a1
    priorityClassName: batch
    priority: -10
    preemptionPolicy: PreemptLowerPriority
    containers: [{name: etl, image: "registry.example.com/etl:1.4", resources: {requests: {cpu: "1", memory: 2Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:07:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: data
    name: etl-2
    uid: etl-2
    creationTimestamp: "2025-03-01T09:08:00Z"
    labels: {app: etl}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: etl, uid: etl-rs, controller: true}]
  spec:
    nodeName: general-a1
    priorityClassName: batch
    priority: -10
    preemptionPolicy: PreemptLowerPriority
    containers: [{name: etl, image: "registry.example.com/etl:1.4", resources: {requests: {cpu: "1", memory: 2Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:08:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: data
    name: etl-3
    uid: etl-3
    creationTimestamp: "2025-03-01T09:09:00Z"
    labels: {app: etl}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: etl, uid: etl-rs, controller: true}]
  spec:
    nodeName: general-a1
    priorityClassName: batch
    priority: -10
    preemptionPolicy: PreemptLowerPriority
    containers: [{name: etl, image: "registry.example.com/etl:1.4", resources: {requests: {cpu: "1", memory: 2Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:09:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: data
    name: etl-4
    uid: etl-4
    creationTimestamp: "2025-03-01T09:10:00Z"
    labels: {app: etl}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: etl, uid: etl-rs, controller: true}]
  spec:
    nodeName: general-b1
    priorityClassName: batch
    priority: -10
    preemptionPolicy: PreemptLowerPriority
    containers: [{name: etl, image: "registry.example.com/etl:1.4", resources: {requests: {cpu: "1", memory: 2Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:10:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: data
    name: etl-5
    uid: etl-5
    creationTimestamp: "2025-03-01T09:11:00Z"
    labels: {app: etl}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: etl, uid: etl-rs, controller: true}]
  spec:
    nodeName: general-b1
    priorityClassName: batch
    priority: -10
    preemptionPolicy: PreemptLowerPriority
    containers: [{name: etl, image: "registry.example.com/etl:1.4", resources: {requests: {cpu: "1", memory: 2Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:11:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: data
    name: etl-6
    uid: etl-6
    creationTimestamp: "2025-03-01T09:12:00Z"
    labels: {app: etl}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: etl, uid: etl-rs, controller: true}]
  spec:
    nodeName: general-c1
    priorityClassName: batch
    priority: -10
    preemptionPolicy: PreemptLowerPriority
    containers: [{name: etl, image: "registry.example.com/etl:1.4", resources: {requests: {cpu: "1", memory: 2Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:12:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: data
    name: etl-7
    uid: etl-7
    creationTimestamp: "2025-03-01T09:13:00Z"
    labels: {app: etl}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: etl, uid: etl-rs, controller: true}]
  spec:
    nodeName: general-a2
    priorityClassName: batch
    priority: -10
    preemptionPolicy: PreemptLowerPriority
    containers: [{name: etl, image: "registry.example.com/etl:1.4", resources: {requests: {cpu: "1", memory: 2Gi}}}]
  status: {phase: Running, startTime: "2025-03-01T09:13:05Z", conditions: [{type: Ready, status: "True"}]}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata: {namespace: ml, name: embedder, uid: embedder-rs}
  spec:
    replicas: 1
    selector: {matchLabels: {app: embedder}}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: ml
    name: embedder-1
    uid: embedder-1
    creationTimestamp: "2025-03-01T09:14:00Z"
    labels: {app: embedder}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: embedder, uid: embedder-rs, controller: true}]
  spec:
    nodeName: gpu-a1
    priority: 0
    tolerations: [{key: nvidia.com/gpu, operator: Exists}]
    containers: [{name: embedder, image: "registry.example.com/embedder:1.4", resources: {requests: {cpu: "4", memory: 16Gi, nvidia.com/gpu: "1"}}}]
  status: {phase: Running, startTime: "2025-03-01T09:14:05Z", conditions: [{type: Ready, status: "True"}]}
