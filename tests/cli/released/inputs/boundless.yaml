# More room than `capacity` will count on a model.
kind: Node
metadata: {name: boundless, labels: {kubernetes.io/hostname: boundless}}
status: {allocatable: {cpu: "9000000", memory: 9000Ti, pods: "9000000"}}
