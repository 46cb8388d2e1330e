# A small cluster for check and drill. It is written as manifests, which Stowage places first; a real one is a dump.
kind: List
apiVersion: v1
items:
- kind: Node
  apiVersion: v1
  metadata: {name: a1, labels: {kubernetes.io/hostname: a1, topology.kubernetes.io/zone: eu-1a}}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "58"}}
- kind: Node
  apiVersion: v1
  metadata: {name: a2, labels: {kubernetes.io/hostname: a2, topology.kubernetes.io/zone: eu-1a}}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "58"}}
- kind: Node
  apiVersion: v1
  metadata: {name: b1, labels: {kubernetes.io/hostname: b1, topology.kubernetes.io/zone: eu-1b}}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "58"}}
- kind: Node
  apiVersion: v1
  metadata: {name: b2, labels: {kubernetes.io/hostname: b2, topology.kubernetes.io/zone: eu-1b}}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "58"}}
- kind: Node
  apiVersion: v1
  metadata: {name: c1, labels: {kubernetes.io/hostname: c1, topology.kubernetes.io/zone: eu-1c}}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "58"}}
- kind: Node
  apiVersion: v1
  metadata: {name: c2, labels: {kubernetes.io/hostname: c2, topology.kubernetes.io/zone: eu-1c}}
  status: {allocatable: {cpu: "4", memory: 16Gi, pods: "58"}}
- kind: Deployment
  apiVersion: apps/v1
  metadata: {namespace: shop, name: web}
  spec:
    replicas: 6
    selector: {matchLabels: {app: web}}
    template:
      metadata: {labels: {app: web}}
      spec:
        topologySpreadConstraints:
        - {topologyKey: topology.kubernetes.io/zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
        containers:
        - {name: web, image: "registry.example.com/web:1.0", resources: {requests: {cpu: 500m, memory: 1Gi}}}
- kind: Deployment
  apiVersion: apps/v1
  metadata: {namespace: shop, name: ledger}
  spec:
    selector: {matchLabels: {app: ledger}}
    template:
      metadata: {labels: {app: ledger}}
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 100, preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [eu-1a]}]}}
        containers:
        - {name: ledger, image: "registry.example.com/ledger:3.1", resources: {requests: {cpu: "1", memory: 2Gi}}}
- kind: PodDisruptionBudget
  apiVersion: policy/v1
  metadata: {namespace: shop, name: ledger}
  spec: {minAvailable: 1, selector: {matchLabels: {app: ledger}}}
- kind: ResourceQuota
  apiVersion: v1
  metadata: {namespace: shop, name: compute}
  spec: {hard: {requests.cpu: "5"}}
