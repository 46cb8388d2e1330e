apiVersion: apps/v1
kind: Deployment
metadata: {name: shared}
spec:
  replicas: 3
  selector: {matchLabels: {app: shared}}
  template:
    metadata: {labels: {app: shared}}
    spec:
      nodeSelector: {pool: shared}
      tolerations: [{key: pool, value: shared}]
      containers: [{name: main, image: app, resources: {limits: {cpu: "1", koordinator.sh/gpu: "30"}}}]
