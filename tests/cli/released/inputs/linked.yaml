apiVersion: apps/v1
kind: Deployment
metadata: {name: linked}
spec:
  replicas: 1
  selector: {matchLabels: {app: linked}}
  template:
    metadata: {labels: {app: linked}}
    spec:
      nodeSelector: {pool: linked}
      tolerations: [{key: pool, value: linked}]
      containers: [{name: main, image: app, resources: {limits: {cpu: "1", nvidia.com/gpu: "2"}}}]
