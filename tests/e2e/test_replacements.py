"""Replacements that differ from their pods, as the real controllers make them.

Each test starts its pods on the node "old" and then taints it, so the policy wants every one of them gone.
"""

import json
from collections.abc import Callable
from typing import NamedTuple

import pytest

from harness.objects import ZONE, annotated, claim, condition, job, local_volume, node, pod, storage_class, workload
from harness.rebalancing import is_serving, policy_flag, ready_pods, rebalance
from harness.stowage import stowage
from harness.system import wait_for

STRATEGY = "RemovePodsViolatingNodeTaints"


@pytest.fixture
def old(cluster):
    """A cluster of the one node "old", with its controllers and no scheduler."""
    cluster.start_controllers()
    cluster.start_kubelet()
    cluster.api.create(node("old", labels={ZONE: "a"}))
    return cluster


def serving_pod(cluster, app):
    def find():
        return next(filter(is_serving, cluster.api.items("Pod", f"labelSelector=app={app}")), None)

    return wait_for(f"a ready pod of {app}", find)


def retire_old(cluster, *new_nodes):
    """Returns the flag of the policy."""
    cluster.api.create(*new_nodes)
    cluster.api.patch("Node", "old", {"spec": {"taints": [{"key": "retired", "effect": "NoSchedule"}]}})
    return policy_flag(cluster, STRATEGY, {}, "deschedule")


def outgrow(cluster, cpu):
    """Starts a pod of 1 CPU, whose template then comes to ask for `cpu`."""
    database = workload("StatefulSet", "subject", 1, "1")
    database["spec"]["updateStrategy"] = {"type": "OnDelete"}
    cluster.api.create(database)
    serving_pod(cluster, "subject")
    cluster.api.patch("StatefulSet", "subject", {"spec": workload("StatefulSet", "subject", 1, cpu)["spec"]})
    wait_for(
        "the controller to see the template",
        lambda: cluster.api.get("StatefulSet", "subject")["status"]["observedGeneration"] == 2,
    )


def protected_by(key, value):
    protected = workload("ReplicaSet", "subject", 1)
    annotated(protected["spec"]["template"], key, value)
    return Stay(lambda cluster: cluster.api.create(protected), key)


class Stay(NamedTuple):
    start: Callable  # Makes the workload "subject".
    reason: str


STAYS = {
    "outgrown": Stay(lambda cluster: outgrow(cluster, "5"), "would stay Pending"),
    "job": Stay(lambda cluster: cluster.api.create(job("subject", backoffLimit=0)), "backoffLimit"),
    "named node": Stay(
        lambda cluster: cluster.api.create(workload("ReplicaSet", "subject", 1, nodeName="old")), "nodeName"
    ),
    "karpenter": protected_by("karpenter.sh/do-not-disrupt", "true"),
    "autoscaler": protected_by("cluster-autoscaler.kubernetes.io/safe-to-evict", "false"),
}


def start_beside_a_free_pod(cluster, stay):
    """Returns the pod that must stay. The app "free" may move, which shows that the policy did its work."""
    cluster.api.create(workload("ReplicaSet", "free", 1))
    stay.start(cluster)
    serving_pod(cluster, "free")
    return serving_pod(cluster, "subject")


def assert_only_the_free_pod_moves(plan, subject, reason):
    assert [(move["pod"].split("-")[0], move["to"]) for move in plan["moves"]] == [("default/free", "new")]
    kept = {each["pod"]: each["reason"] for each in plan["kept"]}
    assert reason in kept[f"default/{subject['metadata']['name']}"]


def assert_untouched(cluster, subject):
    pods = cluster.api.items("Pod", "labelSelector=app=subject")
    assert [each["metadata"]["uid"] for each in pods if is_serving(each)] == [subject["metadata"]["uid"]]
    assert not any(condition(each, "Failed") or each["status"].get("failed") for each in cluster.api.items("Job"))


@pytest.mark.parametrize("stay", STAYS.values(), ids=STAYS)
def test_apply_keeps_the_pod_and_says_why(old, stay):
    old.start_kube_scheduler()
    subject = start_beside_a_free_pod(old, stay)
    policy = retire_old(old, node("new"))
    assert_only_the_free_pod_moves(rebalance(old, policy), subject, stay.reason)

    assert_only_the_free_pod_moves(rebalance(old, policy, "--apply"), subject, stay.reason)
    assert_untouched(old, subject)
    assert serving_pod(old, "free")["spec"]["nodeName"] == "new"


@pytest.mark.parametrize("stay", STAYS.values(), ids=STAYS)
def test_a_snapshot_holds_what_keeps_the_pod(old, stay):
    old.start_kube_scheduler()
    subject = start_beside_a_free_pod(old, stay)
    policy = retire_old(old, node("new"))
    snapshot = stowage("snapshot", f"--kubeconfig={old.kubeconfig('rebalancer')}")
    assert snapshot.returncode == 0, snapshot.stderr

    plan = stowage("rebalance", policy, "-f", old.write("snapshot.json", json.loads(snapshot.stdout)), "-o", "json")
    assert plan.returncode == 0, plan.stderr
    assert_only_the_free_pod_moves(json.loads(plan.stdout), subject, stay.reason)


def run_policy(cluster):
    flags = policy_flag(cluster, STRATEGY, {}, "deschedule"), "--descheduling-interval=1s", "--wave-timeout=20s"
    return cluster.run(*flags, kubeconfig=cluster.kubeconfig("both"))


def settled_metrics(cluster, daemon):
    """Its metrics, once a whole pass has begun and ended from now."""

    def passes():
        return daemon.metrics(cluster.plane.admin_token).get("descheduler_loop_duration_seconds_count", 0)

    before = passes()
    wait_for("two more passes", lambda: passes() >= before + 2)
    return daemon.metrics(cluster.plane.admin_token)


@pytest.mark.parametrize("stay", STAYS.values(), ids=STAYS)
def test_run_keeps_the_pod(old, stay):
    daemon = run_policy(old)
    subject = start_beside_a_free_pod(old, stay)
    retire_old(old, node("new"))
    wait_for("a move", lambda: ready_pods(old)["new"])
    settled_metrics(old, daemon)
    assert_untouched(old, subject)
    assert serving_pod(old, "free")["spec"]["nodeName"] == "new"


def offer_one_node_for_a_bigger_replacement(cluster):
    """A copy of the pod would go to "small", which is empty. The replacement fits only on "large"."""
    outgrow(cluster, "6")
    cluster.api.create(pod("ballast", "4", "8Gi", nodeName="large"))
    return retire_old(cluster, node("large", "10"), node("small", "5"))


def test_apply_names_the_only_node_that_a_bigger_replacement_fits(old):
    old.start_kube_scheduler()
    result = rebalance(old, offer_one_node_for_a_bigger_replacement(old), "--apply")
    assert [(each["to"], each["outcome"], each["landed"]) for each in result["applied"]] == [
        ("large", "landed", "large")
    ]
    assert serving_pod(old, "subject")["spec"]["nodeName"] == "large"


def test_run_steers_a_bigger_replacement_to_the_only_node_that_it_fits(old):
    daemon = run_policy(old)
    offer_one_node_for_a_bigger_replacement(old)
    wait_for("the replacement", lambda: serving_pod(old, "subject")["spec"]["nodeName"] == "large")
    metrics = settled_metrics(old, daemon)
    assert metrics[f'stowage_rebalance_landings_total{{strategy="{STRATEGY}"}}'] == 1
    assert metrics[f'stowage_rebalance_misses_total{{strategy="{STRATEGY}"}}'] == 0


def test_a_job_that_ignores_disruptions_moves_and_does_not_fail(old):
    old.start_kube_scheduler()
    rule = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}
    old.api.create(job("subject", backoffLimit=0, podFailurePolicy={"rules": [rule]}))
    serving_pod(old, "subject")

    result = rebalance(old, retire_old(old, node("new")), "--apply")
    assert [(each["outcome"], each["landed"]) for each in result["applied"]] == [("landed", "new")]
    assert serving_pod(old, "subject")["spec"]["nodeName"] == "new"
    state = old.api.get("Job", "subject")
    assert not condition(state, "Failed") and not state["status"].get("failed")


@pytest.mark.parametrize("command", ["apply", "run"])
def test_a_pod_with_an_ephemeral_volume_leaves_its_zone_for_a_new_volume(old, command):
    if command == "run":
        run_policy(old)
    else:
        old.start_kube_scheduler()
    scratch = {"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": claim("")["spec"]}}}
    old.api.create(storage_class(), *(local_volume(f"in-{zone}", zone, ZONE) for zone in "ab"))
    old.api.create(workload("ReplicaSet", "subject", 1, volumes=[scratch]))

    def node_and_volume():
        current = serving_pod(old, "subject")
        its_claim = old.api.get("PersistentVolumeClaim", f"{current['metadata']['name']}-scratch")
        return current["spec"]["nodeName"], its_claim["spec"]["volumeName"]

    assert node_and_volume() == ("old", "in-a")
    policy = retire_old(old, node("new", labels={ZONE: "b"}))
    if command == "apply":
        result = rebalance(old, policy, "--apply")
        assert [(each["to"], each["outcome"]) for each in result["applied"]] == [("new", "landed")], result["kept"]
    wait_for("the replacement", lambda: ready_pods(old) == {"new": 1})
    assert node_and_volume() == ("new", "in-b")
