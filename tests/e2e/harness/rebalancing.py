"""Policies, and a cluster that needs one."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from .api import Object
from .cluster import Cluster
from .objects import condition, node, workload
from .stowage import stowage
from .system import Process, wait_for

BAND = {"thresholds": {"cpu": 20}, "targetThresholds": {"cpu": 50}}


def policy(strategy: str, args: Object, point: str = "balance", **fields: Any) -> Object:
    plugins = {point: {"enabled": [strategy]}}
    profile = {"name": "p", "pluginConfig": [{"name": strategy, "args": args}], "plugins": plugins}
    return {"apiVersion": "descheduler/v1alpha2", "kind": "DeschedulerPolicy", "profiles": [profile], **fields}


def policy_flag(cluster: Cluster, strategy: str, args: Object, point: str = "balance", **fields: Any) -> str:
    return f"--policy={cluster.write('policy.json', policy(strategy, args, point, **fields))}"


def is_serving(pod: Object) -> bool:
    return condition(pod, "Ready").get("status") == "True" and "deletionTimestamp" not in pod["metadata"]


def ready_pods(cluster: Cluster) -> Counter[str]:
    """How many each node has."""
    return Counter(pod["spec"]["nodeName"] for pod in cluster.api.items("Pod") if is_serving(pod))


def rebalance(cluster: Cluster, *flags: str, status: int = 0, kubeconfig: Path | None = None) -> Any:
    """The JSON of `stowage rebalance`, or with none its errors."""
    kubeconfig = kubeconfig or cluster.kubeconfig("rebalancer")
    result = stowage("rebalance", "-o", "json", f"--kubeconfig={kubeconfig}", *flags)
    assert result.returncode == status, result.stdout + result.stderr
    return json.loads(result.stdout) if result.stdout else result.stderr


def crowd(cluster: Cluster, kind: str = "ReplicaSet") -> Process:
    """Fills the node "hot" with four replicas, adds the node "idle", and returns the scheduler."""
    cluster.start_controllers()
    cluster.start_kubelet()
    cluster.api.create(node("hot"), workload(kind, "web", 4, cpu="1"))
    scheduler = cluster.start_kube_scheduler()
    wait_for("four ready pods", lambda: ready_pods(cluster) == {"hot": 4})
    cluster.api.create(node("idle"))
    return scheduler
