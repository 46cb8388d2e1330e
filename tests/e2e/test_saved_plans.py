"""`apply` beside the real kube-scheduler, and the searches under `run`, with real controllers replacing the pods."""

import json
import os
import pty
import re
import subprocess
from collections import Counter

import pytest

from harness.audit import Audit
from harness.objects import annotated, budget, make, node, pod, workload
from harness.rebalancing import BAND, crowd, policy_flag, ready_pods
from harness.stowage import BINARY, stowage
from harness.system import Process, sealed_environment, wait_for


def admin(cluster):
    return f"--kubeconfig={cluster.plane.admin_kubeconfig}"


def save(cluster, *args):
    path = cluster.new_path("plan.yaml")
    result = stowage(*args, admin(cluster), "-o=json", f"--save={path}")
    assert result.returncode == 0, result.stderr
    return path, json.loads(result.stdout)


def apply(cluster, path, *flags, status=0):
    result = stowage("apply", path, admin(cluster), "-o=json", *flags)
    assert result.returncode == status, result.stdout + result.stderr
    return json.loads(result.stdout)


def cordoned(cluster):
    return {each["metadata"]["name"] for each in cluster.api.items("Node") if each["spec"].get("unschedulable")}


def strike(path, word):
    path.write_text("".join(line for line in path.read_text().splitlines(True) if word not in line))


def spread_thinly(cluster):
    """Puts two replicas on each of four nodes, where two nodes would do, and returns the scheduler."""
    cluster.start_controllers()
    cluster.start_kubelet()
    cluster.api.create(*(node(name) for name in "abcd"), budget("web", minAvailable=6))
    scheduler = cluster.start_kube_scheduler()
    cluster.api.create(workload("ReplicaSet", "web", 8, cpu="900m"))
    wait_for("eight ready pods", lambda: ready_pods(cluster) == dict.fromkeys("abcd", 2))
    status = lambda: cluster.api.get("PodDisruptionBudget", "web")["status"]  # noqa: E731
    wait_for("the budget's status", lambda: status()["disruptionsAllowed"] == 2)
    return scheduler


def test_a_saved_shrink_empties_its_nodes_within_the_budget(cluster):
    audit = Audit(cluster, 4000, {"web": 6})
    spread_thinly(cluster)
    path, plan = save(cluster, "shrink", "--predicted", "--iterations=2000")
    assert len(plan["freed"]) == 2 and not cordoned(cluster)

    person, terminal = pty.openpty()
    os.write(person, b"n\n")
    argv = [BINARY, "apply", path, admin(cluster)]
    declined = subprocess.run(argv, stdin=terminal, capture_output=True, text=True, env=sealed_environment())
    os.close(person)
    os.close(terminal)
    assert declined.returncode == 1 and "Cordon 2 nodes and evict up to 4 pods" in declined.stderr
    preview = apply(cluster, path, "--dry-run")
    assert [move["stands"] for move in preview["moves"]] == [True] * 4 and preview["emptied"] == plan["freed"]
    assert not cordoned(cluster) and ready_pods(cluster) == dict.fromkeys("abcd", 2)

    result = apply(cluster, path)
    assert [each["outcome"] for each in result["applied"]] == ["landed"] * 4
    assert set(result["emptied"]) == set(plan["freed"]) == cordoned(cluster)
    assert ready_pods(cluster) == {name: 4 for name in "abcd" if name not in plan["freed"]}
    assert len(cluster.api.items("Node")) == 4 and not cluster.api.items("Pod", "fieldSelector=status.phase=Pending")
    audit.stop()
    assert audit.faults == []
    assert {each["outcome"] for each in apply(cluster, path)["applied"]} == {"skipped"}


def test_a_killed_apply_goes_on_and_lifts_only_its_own_cordon(cluster):
    spread_thinly(cluster).kill()
    path, plan = save(cluster, "shrink", "--predicted", "--iterations=2000")
    first = Process([BINARY, "apply", path, admin(cluster), "--yes"], cluster.new_path("apply.log"))
    cluster.processes.append(first)
    first.wait_for_log("Evicted")
    first.kill()
    assert cordoned(cluster) == set(plan["freed"])

    cluster.start_kube_scheduler()
    cluster.api.create(node("other", unschedulable=True))
    wait_for("eight ready pods", lambda: ready_pods(cluster).total() == 8)
    struck = plan["moves"][-1]
    strike(path, struck["pod"])
    result = apply(cluster, path, status=1)
    assert result["uncordoned"] == [each["node"] for each in result["notEmptied"]] == [struck["from"]]
    assert cordoned(cluster) == {"other", *plan["freed"]} - {struck["from"]}
    assert cluster.placements()[struck["pod"].split("/")[1]] == struck["from"]


@pytest.mark.parametrize("names_workloads", [True, False], ids=["new plan", "older plan"])
def test_a_rerun_waits_for_the_replacements_of_an_earlier_run(cluster, names_workloads):
    cluster.start_controllers()
    kubelet = cluster.start_kubelet()
    cluster.api.create(*(node(name) for name in "abcd"))
    cluster.start_kube_scheduler()
    for name in "web", "api":
        cluster.api.create(workload("ReplicaSet", name, 4, cpu="900m"))
        wait_for("ready pods", lambda: ready_pods(cluster) == dict.fromkeys("abcd", 1 if name == "web" else 2))
    path, plan = save(cluster, "shrink", "--predicted", "--iterations=2000")
    if not names_workloads:
        path.write_text(re.sub(r', of: "[^"]*", ready: 4', "", path.read_text()))
    kubelet.stop()
    first = plan["moves"][0]["pod"].split("/")[1]
    for name in plan["freed"]:
        cluster.api.patch("Node", name, {"spec": {"unschedulable": True}})
    cluster.api.delete("Pod", first)  # As a run that was killed after one eviction leaves it.
    cluster.wait_until_bound(8)

    result = apply(cluster, path, "--wave-timeout=1s", status=1)
    assert result["stopped"] == f"no ready replacement came within 1s for ReplicaSet default/{first[:3]}"
    assert [each["outcome"] for each in result["applied"]] == ["skipped"] and ready_pods(cluster).total() == 7

    cluster.start_kubelet()
    assert set(apply(cluster, path)["emptied"]) == set(plan["freed"])


def test_a_rerun_does_not_wait_for_pods_that_no_move_took(cluster):
    spread_thinly(cluster)
    path, plan = save(cluster, "shrink", "--predicted", "--iterations=2000")
    for name in plan["freed"]:
        cluster.api.patch("Node", name, {"spec": {"unschedulable": True}})
    first = plan["moves"][0]["pod"].split("/")[1]
    cluster.api.delete("Pod", first)
    wait_for("its replacement", lambda: first not in cluster.placements() and ready_pods(cluster).total() == 8)
    nowhere = {"spec": {"nodeSelector": {"no": "such"}}}
    cluster.api.patch("ReplicaSet", "web", {"spec": {"replicas": 9, "template": nowhere}})
    wait_for("a pod that fits nowhere", lambda: len(cluster.api.items("Pod")) == 9)

    result = stowage("apply", path, admin(cluster), "-o=json", "--wave-timeout=1s")
    assert "no ready replacement" not in result.stdout and len(json.loads(result.stdout)["applied"]) > 1


def test_apply_gives_back_an_emptied_node_that_a_pending_pod_needs(cluster):
    spread_thinly(cluster)
    path, plan = save(cluster, "shrink", "--predicted", "--iterations=2000")
    apply(cluster, path)
    cluster.api.create(pod("late", "3"))
    result = apply(cluster, path, status=1)
    [held] = result["notEmptied"]
    assert "default/late is Pending" in held["reason"] and result["uncordoned"] == [held["node"]]
    assert cordoned(cluster) == set(result["emptied"]) == set(plan["freed"]) - {held["node"]}
    assert cluster.wait_until_bound(9)["late"] == held["node"]


def test_apply_leaves_a_node_that_is_protected_on_the_way(cluster):
    spread_thinly(cluster).kill()
    path, plan = save(cluster, "shrink", "--predicted", "--iterations=2000")
    run = Process([BINARY, "apply", path, admin(cluster), "--yes"], cluster.new_path("apply.log"))
    cluster.processes.append(run)
    run.wait_for_log("Evicted")  # With no scheduler, its first wave cannot end.
    last = plan["moves"][-1]
    cluster.api.patch("Node", last["from"], {"metadata": {"annotations": {"karpenter.sh/do-not-disrupt": "true"}}})
    cluster.start_kube_scheduler()
    run.wait_for_log("Uncordoned again")
    assert cluster.placements()[last["pod"].split("/")[1]] == last["from"]
    assert cordoned(cluster) == set(plan["freed"]) - {last["from"]}


def test_a_saved_rebalance_evicts_no_pod_in_place_of_a_struck_one(cluster):
    crowd(cluster)
    path, plan = save(cluster, "rebalance", policy_flag(cluster, "LowNodeUtilization", BAND))
    strike(path, plan["moves"][0]["pod"])
    assert [(each["pod"], each["outcome"]) for each in apply(cluster, path)["applied"]] == [
        (plan["moves"][1]["pod"], "landed")
    ]
    assert ready_pods(cluster) == {"hot": 3, "idle": 1}


def test_a_saved_make_room_lets_the_real_scheduler_place_the_pod(cluster):
    spread_thinly(cluster)
    cluster.api.create(pod("big", "3"))
    path, plan = save(cluster, "make-room", "--predicted", "--iterations=2000")
    struck = cluster.new_path("struck.yaml")
    struck.write_text(path.read_text())
    strike(struck, "wave:")
    assert [each["pod"] for each in apply(cluster, struck, status=1)["withoutRoom"]] == ["default/big"]
    assert apply(cluster, path)["uncordoned"] == plan["cordons"] and not cordoned(cluster)
    assert cluster.wait_until_bound(9)["big"] == plan["placements"][0]["node"]


def test_run_makes_room_for_a_gang_and_keeps_it_from_other_pods(cluster):
    cluster.define("PodGroup")
    spread_thinly(cluster).kill()
    members = [pod(f"train-{i}", "4", labels={"app": "train"}) for i in range(2)]
    cluster.api.create(make("PodGroup", "train", spec={"minMember": 2}))
    cluster.api.create(*(annotated(each, "scheduling.k8s.io/group-name", "train") for each in members))
    cluster.api.create(pod("rival", "3"))
    args = {"iterations": 2000, "labelSelector": {"matchLabels": {"app": "train"}}}
    daemon = cluster.run(policy_flag(cluster, "MakeRoom", args), kubeconfig=cluster.kubeconfig("both"))
    wait_for("the gang", lambda: {"train-0", "train-1"} <= set(cluster.placements()))
    wait_for("ten ready pods", lambda: sorted(ready_pods(cluster).values()) == [1, 1, 4, 4])
    assert Counter(event["action"] for event in cluster.events("MakeRoom")) == {"Descheduled": 4}
    assert "rival" not in cluster.placements() and "forbidden" not in daemon.log()


def test_run_shrinks_against_a_spreading_profile(cluster):
    spread_thinly(cluster).kill()
    cluster.run(policy_flag(cluster, "Shrink", {"iterations": 2000}), kubeconfig=cluster.kubeconfig("both"))
    wait_for("two full nodes", lambda: list(ready_pods(cluster).values()) == [4, 4])
