"""`deploy` and CPU pinning against a real API server."""

import json
from collections import Counter

from harness.objects import make, node, pod, workload
from harness.stowage import stowage
from harness.system import wait_for


def plan(cluster, manifest, *flags):
    path = cluster.write("workload.json", manifest)
    result = stowage("deploy", "--kubeconfig", cluster.kubeconfig(), "--workload", path, *flags)
    assert result.returncode == 0, result.stderr
    return result.stdout


def deploy(cluster, manifest, *flags):
    """Creates the planned pods, and returns how many the plan gave each node."""
    planned = json.loads(plan(cluster, manifest, *flags, "-o", "json"))
    cluster.plane.kubectl("create", "-f", "-", stdin=plan(cluster, manifest, *flags, "-o", "yaml"))
    return Counter({each["node"]: each["added"] for each in planned["nodes"]})


def pinned(name, cpu):
    asking = pod(name, cpu)
    asking["metadata"]["annotations"] = {"stowage/pin-cpus": "true"}
    return asking


def pieces_given(cluster):
    """By node and core, over the bound pods. Each pod's two annotations must agree."""
    given = Counter()
    for each in cluster.api.items("Pod", "fieldSelector=spec.nodeName!="):
        annotations = each["metadata"]["annotations"]
        cores = json.loads(annotations["stowage/cpus"])["cores"]
        enforced = set()
        for span in json.loads(annotations["scheduling.koordinator.sh/resource-status"])["cpuset"].split(","):
            ends = [int(end) for end in span.split("-")]
            enforced.update(range(ends[0], ends[-1] + 1))
        assert enforced == set(map(int, cores))
        given.update({(each["spec"]["nodeName"], core): pieces for core, pieces in cores.items()})
    return given


def test_the_pods_land_as_planned_and_a_second_plan_sees_them(cluster):
    cluster.api.create(node("a", "2"), node("b", "8"), node("c", "8"))
    web = workload("Deployment", "web", 1, "1")

    assert deploy(cluster, web, "--replicas=8") == Counter(a=2, b=3, c=3) == Counter(cluster.placements().values())

    assert deploy(cluster, web, "--strategy=fill", "--replicas=5", "--limit=2") == Counter(b=2, c=2)
    assert Counter(cluster.placements().values()) == Counter(a=2, b=5, c=5)


def test_pods_whose_volumes_wait_are_scheduled_to_their_planned_nodes(cluster):
    cluster.api.create(node("small", "2"), node("large", "64"))
    cluster.api.create(
        make("StorageClass", "late", provisioner="csi.example", volumeBindingMode="WaitForFirstConsumer")
    )
    db = workload("StatefulSet", "db", 1, "1")
    claim = {
        "storageClassName": "late",
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": "1Gi"}},
    }
    db["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"}, "spec": claim}]
    assert deploy(cluster, db, "--strategy=drained", "--replicas=2") == Counter(small=2)

    cluster.run()

    def selected():
        notes = (each["metadata"].get("annotations", {}) for each in cluster.api.items("PersistentVolumeClaim"))
        nodes = [each.get("volume.kubernetes.io/selected-node") for each in notes]
        return nodes if all(nodes) else None

    assert wait_for("both claims to be given a node", selected) == ["small", "small"]


def test_pins_survive_a_restart_and_no_core_is_given_twice(cluster):
    cluster.api.create(node("a", "8"), node("b", "8"))
    deploy(cluster, pod("planned", "1600m"), "--pin-cpus", "--replicas=2")
    first = cluster.run()
    cluster.api.create(*(pinned(f"early-{i}", "1600m") for i in range(3)))
    cluster.wait_until_bound(5)
    first.kill()

    # Each node holds four. It has the CPU for a fifth, but not the cores.
    cluster.api.create(*(pinned(f"late-{i}", "1600m") for i in range(4)))
    cluster.run()
    cluster.wait_until_bound(8)
    refusals = wait_for("the ninth pod's refusal", lambda: cluster.events("FailedScheduling"))

    assert "didn't have enough free cores to pin" in refusals[0]["note"]
    assert len(cluster.placements()) == 8
    assert sorted(pieces_given(cluster).values()) == [60] * 8 + [100] * 8
