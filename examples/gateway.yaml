# A latency-sensitive service, to try `capacity` and `deploy` against cluster.yaml, with or without --pin-cpus.
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: gateway}
spec:
  replicas: 4
  selector: {matchLabels: {app: gateway}}
  template:
    metadata: {labels: {app: gateway}}
    spec:
      containers:
      - name: gateway
        image: registry.example.com/gateway:3.1
        resources: {limits: {cpu: 1300m, memory: 2Gi}}
