# Empties little-used nodes, so that an autoscaler can remove them.
# It needs a scheduler that packs (--preset packing), or Stowage to steer the replacements (--steer).
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
- name: consolidate
  pluginConfig:
  - name: HighNodeUtilization
    args:
      thresholds: {cpu: 40, memory: 40}
  plugins:
    balance:
      enabled: [HighNodeUtilization]
