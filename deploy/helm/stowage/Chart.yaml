apiVersion: v2
name: stowage
description: A scheduler and rebalancer for Kubernetes
type: application
version: 0.1.0
appVersion: 0.1.0
