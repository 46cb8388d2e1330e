# The cluster of the README and the guide: a dump of two pools in three zones, with a few everyday faults.
# It is cut down to what Stowage reads, and YAML anchors stand for what a real dump repeats.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: a1
    uid: a1
    labels:
      {kubernetes.io/hostname: a1, topology.kubernetes.io/zone: eu-1a, pool: general,
       node.kubernetes.io/instance-type: standard-4}
  status: &general {allocatable: {cpu: "4", memory: 16Gi, pods: "58"}, conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Node
  metadata:
    name: a2
    uid: a2
    labels:
      {kubernetes.io/hostname: a2, topology.kubernetes.io/zone: eu-1a, pool: general,
       node.kubernetes.io/instance-type: standard-4}
  status: *general
- apiVersion: v1
  kind: Node
  metadata:
    name: b1
    uid: b1
    labels:
      {kubernetes.io/hostname: b1, topology.kubernetes.io/zone: eu-1b, pool: general,
       node.kubernetes.io/instance-type: standard-4}
  status: *general
- apiVersion: v1
  kind: Node
  metadata:
    name: b2
    uid: b2
    labels:
      {kubernetes.io/hostname: b2, topology.kubernetes.io/zone: eu-1b, pool: general,
       node.kubernetes.io/instance-type: standard-4}
  status: *general
- apiVersion: v1
  kind: Node
  metadata:
    name: c1
    uid: c1
    labels:
      {kubernetes.io/hostname: c1, topology.kubernetes.io/zone: eu-1c, pool: general,
       node.kubernetes.io/instance-type: standard-4}
  status: *general
- apiVersion: v1
  kind: Node
  metadata:
    name: c2
    uid: c2
    labels:
      {kubernetes.io/hostname: c2, topology.kubernetes.io/zone: eu-1c, pool: general,
       node.kubernetes.io/instance-type: standard-4}
  status: *general
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-a
    uid: gpu-a
    labels:
      {kubernetes.io/hostname: gpu-a, topology.kubernetes.io/zone: eu-1a, pool: gpu,
       node.kubernetes.io/instance-type: gpu-32}
  spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
  status: &gpu
    allocatable: {cpu: "32", memory: 128Gi, nvidia.com/gpu: "4", pods: "58"}
    conditions: [{type: Ready, status: "True"}]
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-b
    uid: gpu-b
    labels:
      {kubernetes.io/hostname: gpu-b, topology.kubernetes.io/zone: eu-1b, pool: gpu,
       node.kubernetes.io/instance-type: gpu-32}
  spec: {taints: [{key: nvidia.com/gpu, effect: NoSchedule}]}
  status: *gpu

# shop/web must stay spread over the zones, and its namespace is near its quota.
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: shop, name: web, uid: web}
  spec: &web
    replicas: 6
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec: &web-pod
        topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
        containers:
        - name: web
          image: registry.example.com/web:1.0
          resources: {requests: {cpu: 500m, memory: 1Gi}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    {namespace: shop, name: web-rs, uid: web-rs,
     ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: web, controller: true}]}
  spec: *web
- apiVersion: v1
  kind: Pod
  metadata:
    {namespace: shop, name: web-1, uid: web-1, labels: {app: web},
     ownerReferences: &web-owner [{apiVersion: apps/v1, kind: ReplicaSet, name: web-rs, uid: web-rs, controller: true}]}
  spec: {<<: *web-pod, nodeName: a1}
  status: &running {phase: Running, conditions: [{type: Ready, status: "True"}]}
- apiVersion: v1
  kind: Pod
  metadata: {namespace: shop, name: web-2, uid: web-2, labels: {app: web}, ownerReferences: *web-owner}
  spec: {<<: *web-pod, nodeName: a2}
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {namespace: shop, name: web-3, uid: web-3, labels: {app: web}, ownerReferences: *web-owner}
  spec: {<<: *web-pod, nodeName: b1}
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {namespace: shop, name: web-4, uid: web-4, labels: {app: web}, ownerReferences: *web-owner}
  spec: {<<: *web-pod, nodeName: b2}
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {namespace: shop, name: web-5, uid: web-5, labels: {app: web}, ownerReferences: *web-owner}
  spec: {<<: *web-pod, nodeName: c1}
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {namespace: shop, name: web-6, uid: web-6, labels: {app: web}, ownerReferences: *web-owner}
  spec: {<<: *web-pod, nodeName: c2}
  status: *running
- apiVersion: v1
  kind: ResourceQuota
  metadata: {namespace: shop, name: compute, uid: compute}
  spec: {hard: {requests.cpu: "5"}}

# shop/ledger has one replica, and a budget that never lets it go.
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: shop, name: ledger, uid: ledger}
  spec: &ledger
    replicas: 1
    selector: {matchLabels: {app: ledger}}
    template:
      metadata: {labels: {app: ledger}}
      spec: &ledger-pod
        containers:
        - name: ledger
          image: registry.example.com/ledger:1.0
          resources: {requests: {cpu: "1", memory: 2Gi}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    {namespace: shop, name: ledger-rs, uid: ledger-rs,
     ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: ledger, uid: ledger, controller: true}]}
  spec: *ledger
- apiVersion: v1
  kind: Pod
  metadata:
    {namespace: shop, name: ledger-1, uid: ledger-1, labels: {app: ledger},
     ownerReferences: &ledger-owner [{apiVersion: apps/v1, kind: ReplicaSet, name: ledger-rs, uid: ledger-rs, controller: true}]}
  spec: {<<: *ledger-pod, nodeName: b1}
  status: *running
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {namespace: shop, name: ledger, uid: ledger-budget}
  spec: {minAvailable: 1, selector: {matchLabels: {app: ledger}}}
  status: {disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}

# payments/fraud has all its replicas in one zone.
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: payments, name: fraud, uid: fraud}
  spec: &fraud
    replicas: 3
    selector: {matchLabels: {app: fraud}}
    template:
      metadata: {labels: {app: fraud}}
      spec: &fraud-pod
        containers:
        - name: fraud
          image: registry.example.com/fraud:1.0
          resources: {requests: {cpu: 1200m, memory: 4Gi}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    {namespace: payments, name: fraud-rs, uid: fraud-rs,
     ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: fraud, uid: fraud, controller: true}]}
  spec: *fraud
- apiVersion: v1
  kind: Pod
  metadata:
    {namespace: payments, name: fraud-1, uid: fraud-1, labels: {app: fraud},
     ownerReferences: &fraud-owner [{apiVersion: apps/v1, kind: ReplicaSet, name: fraud-rs, uid: fraud-rs, controller: true}]}
  spec: {<<: *fraud-pod, nodeName: a1}
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {namespace: payments, name: fraud-2, uid: fraud-2, labels: {app: fraud}, ownerReferences: *fraud-owner}
  spec: {<<: *fraud-pod, nodeName: a1}
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {namespace: payments, name: fraud-3, uid: fraud-3, labels: {app: fraud}, ownerReferences: *fraud-owner}
  spec: {<<: *fraud-pod, nodeName: a2}
  status: *running

# data/render misspells its pool.
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: data, name: render, uid: render}
  spec: &render
    replicas: 2
    selector: {matchLabels: {app: render}}
    template:
      metadata: {labels: {app: render}}
      spec: &render-pod
        nodeSelector: {pool: genral}
        containers:
        - name: render
          image: registry.example.com/render:1.0
          resources: {requests: {cpu: 500m, memory: 1Gi}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    {namespace: data, name: render-rs, uid: render-rs,
     ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: render, uid: render, controller: true}]}
  spec: *render
- apiVersion: v1
  kind: Pod
  metadata:
    {namespace: data, name: render-1, uid: render-1, labels: {app: render},
     ownerReferences: &render-owner [{apiVersion: apps/v1, kind: ReplicaSet, name: render-rs, uid: render-rs, controller: true}]}
  spec: *render-pod
  status: {phase: Pending}
- apiVersion: v1
  kind: Pod
  metadata: {namespace: data, name: render-2, uid: render-2, labels: {app: render}, ownerReferences: *render-owner}
  spec: *render-pod
  status: {phase: Pending}

# ml/infer takes half of each GPU node.
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: ml, name: infer, uid: infer}
  spec: &infer
    replicas: 2
    selector: {matchLabels: {app: infer}}
    template:
      metadata: {labels: {app: infer}}
      spec: &infer-pod
        nodeSelector: {pool: gpu}
        tolerations: [{key: nvidia.com/gpu, operator: Exists}]
        containers:
        - name: infer
          image: registry.example.com/infer:1.0
          resources: {requests: {cpu: "8", memory: 32Gi, nvidia.com/gpu: "2"}, limits: {nvidia.com/gpu: "2"}}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    {namespace: ml, name: infer-rs, uid: infer-rs,
     ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: infer, uid: infer, controller: true}]}
  spec: *infer
- apiVersion: v1
  kind: Pod
  metadata:
    {namespace: ml, name: infer-1, uid: infer-1, labels: {app: infer},
     ownerReferences: &infer-owner [{apiVersion: apps/v1, kind: ReplicaSet, name: infer-rs, uid: infer-rs, controller: true}]}
  spec: {<<: *infer-pod, nodeName: gpu-a}
  status: *running
- apiVersion: v1
  kind: Pod
  metadata: {namespace: ml, name: infer-2, uid: infer-2, labels: {app: infer}, ownerReferences: *infer-owner}
  spec: {<<: *infer-pod, nodeName: gpu-b}
  status: *running

# ml/train needs a whole GPU node.
- apiVersion: batch/v1
  kind: Job
  metadata: {namespace: ml, name: train, uid: train}
  spec:
    template:
      metadata: {labels: {app: train}}
      spec: &train-pod
        restartPolicy: Never
        nodeSelector: {pool: gpu}
        tolerations: [{key: nvidia.com/gpu, operator: Exists}]
        containers:
        - name: train
          image: registry.example.com/train:1.0
          resources: {requests: {cpu: "16", memory: 64Gi, nvidia.com/gpu: "4"}, limits: {nvidia.com/gpu: "4"}}
- apiVersion: v1
  kind: Pod
  metadata:
    {namespace: ml, name: train-1, uid: train-1, labels: {app: train},
     ownerReferences: &train-owner [{apiVersion: batch/v1, kind: Job, name: train, uid: train, controller: true}]}
  spec: *train-pod
  status: {phase: Pending}
