kind: List
items:
- &a {kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 1}}}
- {<<: *a, kind: Pod, spec: {containers: []}}
