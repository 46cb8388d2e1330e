"""Gangs, under the chart's service account."""

import json

import pytest

from harness.objects import annotated, condition, make, node, pod
from harness.stowage import stowage
from harness.system import wait_for
from harness.webhook import Webhook


def group(name, minimum, **spec):
    return make("PodGroup", name, spec={"minMember": minimum, **spec})


def member(name, gang="train", **spec):
    return annotated(pod(name, "1", **spec), "scheduling.k8s.io/group-name", gang)


def phase(cluster, name):
    return cluster.api.get("PodGroup", name).get("status", {}).get("phase")


def wait_for_message(cluster, name, text):
    wait_for(text, lambda: text in condition(cluster.api.get("Pod", name), "PodScheduled").get("message", ""), 30)


def test_a_gang_waits_for_its_definition_and_for_room_and_then_runs_whole(cluster):
    cluster.api.create(node("n0", "1"), node("n1", "1"), *(member(f"train-{i}") for i in range(3)))
    daemon = cluster.run()
    wait_for_message(cluster, "train-0", "there is no Volcano PodGroup default/train")

    cluster.define("PodGroup")
    cluster.api.create(group("train", 3), group("huge", 1, minResources={"cpu": "100"}))
    wait_for_message(cluster, "train-2", "only 2 of 3 members fit")
    wait_for("the phase Inqueue", lambda: phase(cluster, "train") == "Inqueue")
    assert cluster.placements() == {}

    cluster.start_kubelet()
    cluster.api.create(node("n2", "1"))
    assert sorted(cluster.wait_until_bound(3).values()) == ["n0", "n1", "n2"]
    wait_for("the phase Running", lambda: phase(cluster, "train") == "Running")
    assert phase(cluster, "huge") == "Pending"
    assert "forbidden" not in daemon.log()


def test_a_member_that_has_succeeded_counts_toward_the_minimum(cluster):
    cluster.define("PodGroup")
    cluster.api.create(node("n0", "1"), group("train", 2), member("done", nodeName="n0"), member("last"))
    cluster.api.patch("Pod", "done/status", {"status": {"phase": "Succeeded"}})
    cluster.run()
    assert cluster.wait_until_bound(2)["last"] == "n0"


def test_a_member_whose_bind_is_refused_keeps_its_node(cluster):
    cluster.define("PodGroup")
    cluster.api.create(node("n0", "1"), node("n1", "1"), group("train", 2), member("good"), member("bad"))
    webhook = Webhook(cluster.api, lambda _: 403)
    try:
        cluster.run(podMaxBackoffSeconds=1)
        wait_for_message(cluster, "bad", "binding rejected")
        cluster.api.create(pod("rival", "1"))
        wait_for_message(cluster, "rival", "Insufficient cpu")
    finally:
        webhook.stop()
    assert sorted(cluster.wait_until_bound(2)) == ["bad", "good"]


@pytest.fixture
def devices(cluster):
    """Deletes the claims and their devices after the test."""
    yield
    cluster.close()
    for claim in cluster.api.items("ResourceClaim"):
        cluster.api.patch("ResourceClaim", claim["metadata"]["name"], {"metadata": {"finalizers": None}})
    for kind in ("ResourceClaim", "ResourceSlice", "DeviceClass"):
        cluster.api.delete(kind)


def test_every_members_claim_is_allocated_or_none_is(cluster, devices):
    def add_node(name):
        pool = {"name": name, "generation": 1, "resourceSliceCount": 1}
        gpus = [{"name": "gpu-0"}, {"name": "gpu-1"}]
        spec = {"driver": "gpu.example.com", "nodeName": name, "pool": pool, "devices": gpus}
        cluster.api.create(node(name), make("ResourceSlice", name, spec=spec))

    def allocated():
        results = (
            each["status"].get("allocation", {}).get("devices", {}) for each in cluster.api.items("ResourceClaim")
        )
        return [(device["pool"], device["device"]) for each in results for device in each.get("results", [])]

    cluster.define("PodGroup")
    cluster.api.create(make("DeviceClass", "gpu", spec={}), group("train", 4))
    request = {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}}
    cluster.api.create(*(make("ResourceClaim", name, spec=request) for name in "abc"))
    for i, name in enumerate("aabc"):  # Two members share a claim.
        cluster.api.create(member(f"train-{i}", resourceClaims=[{"name": "gpu", "resourceClaimName": name}]))
    add_node("n0")
    cluster.run()
    wait_for_message(cluster, "train-3", "of 4 members fit")
    assert (cluster.placements(), allocated()) == ({}, [])

    add_node("n1")
    placements = cluster.wait_until_bound(4)
    assert len(set(allocated())) == 3 and placements["train-0"] == placements["train-1"]


def test_a_snapshot_keeps_the_groups(cluster):
    cluster.define("PodGroup")
    cluster.api.create(node("n0", "1"), group("train", 2), member("train-0"), member("train-1"))
    path = cluster.new_path("snapshot.json")
    path.write_text(stowage("snapshot", f"--kubeconfig={cluster.plane.admin_kubeconfig}").stdout)
    result = json.loads(stowage("schedule", "-f", path, "-o", "json").stdout)
    assert ["only 1 of 2 members fit" in each["message"] for each in result["unschedulable"]] == [True, True]
