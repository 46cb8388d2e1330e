apiVersion: v1
kind: Pod
metadata: {name: crowded}
spec:
  nodeSelector: {kubernetes.io/hostname: a1}
  containers: [{name: main, image: app, resources: {requests: {cpu: "3"}}}]
