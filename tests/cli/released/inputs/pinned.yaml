apiVersion: apps/v1
kind: Deployment
metadata: {name: pinned}
spec:
  replicas: 2
  selector: {matchLabels: {app: pinned}}
  template:
    metadata: {labels: {app: pinned}}
    spec:
      nodeSelector: {pool: pinned}
      tolerations: [{key: pool, value: pinned}]
      containers: [{name: main, image: app, resources: {limits: {cpu: 1300m, memory: 1Gi}}}]
