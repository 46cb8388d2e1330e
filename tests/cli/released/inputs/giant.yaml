apiVersion: apps/v1
kind: Deployment
metadata: {name: giant}
spec:
  replicas: 1
  selector: {matchLabels: {app: giant}}
  template:
    metadata: {labels: {app: giant}}
    spec:
      containers: [{name: main, image: app, resources: {limits: {cpu: "100"}}}]
