groups:
  - name: stowage
    rules:
      - alert: StowageDown
        expr: >-
          absent(up{RELEASE} == 1)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No replica of Stowage answers.
          description: Look at the pods of its Deployment, and at whether Prometheus may get /metrics.
      - alert: StowageHasNoLeader
        expr: >-
          max by (job, namespace) (leader_election_master_status{RELEASE}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica holds the Lease, so none is working.
          description: The log says why the Lease cannot be taken, or who holds it.
      - alert: StowageSchedulingErrors
        expr: >-
          sum by (job, namespace, profile) (rate(scheduler_schedule_attempts_total{RELEASE, result="error"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Attempts to schedule pods keep failing.
          description: The PodScheduled condition of the pending pods names the webhook, extender or plugin.
      - alert: StowageQueueIsBehind
        expr: >-
          max by (job, namespace) (scheduler_pending_pods{RELEASE, queue="active"}) > 100
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Pods come faster than they are bound.
          description: Raise clientConnection.qps, or look for a slow API server or extender.
      - alert: StowageApiErrors
        expr: >-
          sum by (job, namespace) (rate(rest_client_requests_total{RELEASE, code=~"5..|<error>"}[5m]))
          / sum by (job, namespace) (rate(rest_client_requests_total{RELEASE}[5m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over 5% of the requests to the API server fail.
          description: The log has each failure.
      - alert: StowageRebalancingMisses
        expr: >-
          sum by (job, namespace) (increase(stowage_rebalance_misses_total{RELEASE}[1h])) > 3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Evicted pods land elsewhere than was foreseen.
          description: Check that the config is that of the scheduler that places them.
      - alert: StowageShadowWouldRefuse
        expr: >-
          sum by (job, namespace) (increase(stowage_shadow_binds_total{RELEASE, verdict="refused"}[30m])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The cluster's scheduler made a bind that Stowage would refuse.
          description: The log has the pod, the node and the reason.
