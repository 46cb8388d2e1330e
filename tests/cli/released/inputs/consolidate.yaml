apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
- name: main
  pluginConfig:
  - name: HighNodeUtilization
    args: {thresholds: {cpu: 50}}
  plugins: {balance: {enabled: [HighNodeUtilization]}}
