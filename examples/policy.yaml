# Relieves crowded nodes, and mends broken placement rules. The descheduler reads this file too.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
maxNoOfPodsToEvictTotal: 50
profiles:
- name: balance
  pluginConfig:
  - name: LowNodeUtilization
    args:
      thresholds: {cpu: 35, memory: 35}
      targetThresholds: {cpu: 65, memory: 65}
      evictableNamespaces: {exclude: [kube-system]}
  - name: RemovePodsViolatingTopologySpreadConstraint
  - name: RemovePodsViolatingNodeTaints
  plugins:
    deschedule:
      enabled: [RemovePodsViolatingNodeTaints]
    balance:
      enabled: [RemovePodsViolatingTopologySpreadConstraint, LowNodeUtilization]
