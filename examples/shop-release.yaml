# The next version of shop/web in shop.yaml. It asks for more CPU.
kind: Deployment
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
      - {name: web, image: "registry.example.com/web:1.1", resources: {requests: {cpu: 750m, memory: 1Gi}}}
