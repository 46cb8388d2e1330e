"""Prints `stowage snapshot` of a varied cluster, whose pods real controllers made and `stowage run` bound.

It needs what the end-to-end tests need, on PATH: see scripts/e2e.
"""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "e2e"))

from harness import objects  # noqa: E402
from harness.api import Object  # noqa: E402
from harness.cluster import Cluster  # noqa: E402
from harness.control_plane import ControlPlane  # noqa: E402
from harness.hardware import add_hardware_nodes, linked_pod, pinned_pod, sharing_pod  # noqa: E402
from harness.objects import HOSTNAME, ZONE, claim, local_volume, make, node, pod, workload  # noqa: E402
from harness.rebalancing import ready_pods  # noqa: E402
from harness.stowage import stowage  # noqa: E402
from harness.system import wait_for  # noqa: E402


def general_node(name: str, cpu: int, zone: str) -> Object:
    return node(name, str(cpu), f"{3 * cpu}Gi", {ZONE: zone, "pool": "general"})


def with_claim(name: str, claim_name: str, zone: str) -> Object:
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": claim_name}}
    return pod(name, volumes=[volume], nodeSelector={ZONE: zone})


def start_running_pods(cluster: Cluster) -> None:
    """Crowds the node a1, and only then adds the other general nodes."""
    api = cluster.api
    kubelet = cluster.start_kubelet()
    add_hardware_nodes(cluster)
    api.create(general_node("a1", 12, "a"), make("PriorityClass", "high", value=1000))
    api.create(objects.storage_class(), objects.storage_class("disks.example.com", "network"))
    api.create(local_volume("on-a1", "a1"), local_volume("on-b1", "b1"))
    api.create(make("CSIDriver", "disks.example.com", spec={}))
    driver = {"name": "disks.example.com", "nodeID": "a1", "allocatable": {"count": 8}}
    api.create(make("CSINode", "a1", spec={"drivers": [driver]}))
    api.create(make("Service", "web", spec={"selector": {"app": "web"}, "ports": [{"port": 80}]}))
    database = workload("StatefulSet", "db", 1, "2", "4Gi")
    database["spec"]["volumeClaimTemplates"] = [claim("data")]
    agent = workload("DaemonSet", "agent", 0, nodeSelector={"pool": "general"})
    del agent["spec"]["replicas"]
    api.create(database, agent, workload("Deployment", "web", 4, "1500m", "2Gi"), objects.job("report", "500m"))
    api.create(workload("ReplicaSet", "cache", 1, "1", "1Gi"), objects.budget("web", maxUnavailable=1))
    scheduler = cluster.run()
    wait_for("a crowded node", lambda: ready_pods(cluster)["a1"] == 8)

    # The first pod of each kind then goes, so that those left are not where a guess would put them.
    gone = [sharing_pod("gone-share", 100), linked_pod("gone-link", 1), pinned_pod("gone-pin", "1")]
    staying = [sharing_pod("share-1", 60), sharing_pod("share-2", 70), linked_pod("link-1", 1)]
    for each in (*gone, *staying, pinned_pod("pin-1", "1300m")):
        api.create(each)
        wait_for("a bind", lambda: each["metadata"]["name"] in cluster.placements())
    for each in gone:
        api.delete("Pod", each["metadata"]["name"])

    api.create(general_node("a2", 5, "a"), general_node("b1", 8, "b"), general_node("b2", 11, "b"))
    api.create(node("cordoned", "2", labels={"pool": "spare"}, unschedulable=True))
    for name in ("full", "clearing"):
        api.create(node(name, "2", labels={"pool": name}, taints=[{"key": "reserved", "effect": "NoSchedule"}]))
        api.create(pod(f"on-{name}", "2", labels={"app": name}, nodeName=name))
    api.create(objects.budget("full", minAvailable=1))
    wait_for("every pod to be ready", lambda: sum(ready_pods(cluster).values()) == 17)
    wait_for("the budget", lambda: bool(api.get("PodDisruptionBudget", "web")["status"]["disruptionsAllowed"]))
    scheduler.terminate()
    kubelet.stop()


def add_pending_pods(cluster: Cluster) -> None:
    api = cluster.api
    tolerant = [{"key": "reserved", "operator": "Exists"}]
    for name, pool in (("urgent", "full"), ("nominee", "clearing")):
        api.create(pod(name, "2", priorityClassName="high", nodeSelector={"pool": pool}, tolerations=tolerant))
    api.patch("Pod", "nominee/status", {"status": {"nominatedNodeName": "clearing"}})
    victim = {"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}
    api.patch("Pod", "on-clearing/status", {"status": {"conditions": [victim]}})
    api.call("DELETE", "/api/v1/namespaces/default/pods/on-clearing")

    api.create(sharing_pod("share-3", 35), linked_pod("link-2", 1), pinned_pod("pin-2", "1500m"))
    api.create(claim("local"), with_claim("local-disk", "local", "b"))
    api.create(claim("network", storageClassName="network"), with_claim("network-disk", "network", "a"))
    web: Object = {"labelSelector": {"matchLabels": {"app": "web"}}}
    spread = [{"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **web}]
    apart = {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": HOSTNAME, **web}]}
    api.create(pod("spread", "1", topologySpreadConstraints=spread))
    api.create(pod("apart", "2", "3Gi", affinity={"podAntiAffinity": apart}))
    api.create(pod("huge", "11500m"), pod("intolerant", nodeSelector={"pool": "shared"}))
    api.create(pod("for-spare", nodeSelector={"pool": "spare"}), pod("foreign", schedulerName="another"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(ControlPlane(Path(folder)), Path(folder))
        try:
            cluster.plane.start()
            cluster.start_controllers()
            start_running_pods(cluster)
            add_pending_pods(cluster)
            snapshot = stowage("snapshot", f"--kubeconfig={cluster.plane.admin_kubeconfig}")
            snapshot.check_returncode()
            print(snapshot.stdout, end="")
        finally:
            cluster.stop()
            cluster.plane.stop()


if __name__ == "__main__":
    main()
