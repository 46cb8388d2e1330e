import json
import shlex

import pytest
from fleet import deployment, node, node_name

GIB = 2**30


@pytest.fixture
def status(on_fleet):
    return lambda *args, **options: json.loads(on_fleet("status", "-o", "json", *args, **options).stdout)


def by_name(risks):
    return {each["name"]: (each["pods"], each["reason"]) for each in risks}


def test_each_pool_has_its_own_use_cost_and_room(status):
    general, gpu = status()["pools"]
    assert general["cpu"] == {"allocatable": 96, "requested": 46.5, "requestedPercent": 48.4}
    assert (general["nodes"], general["hourlyCost"], [zone["nodes"] for zone in general["zones"]]) == (24, 6, [12, 12])
    assert general["largestPod"] == {"node": node_name("general", 13), "cpu": 3, "memory": 15 * GIB, "gpus": 0}
    # Beside the hog, half a CPU is left, and the pool's median pod asks for one.
    assert general["stranded"] == {"cpu": 0.5, "memory": 13 * GIB, "gpus": 0}
    # Three cards are free on each node, and the Pending pod wants four.
    assert (gpu["gpus"]["requestedPercent"], gpu["largestPod"]["gpus"], gpu["stranded"]["gpus"]) == (62.5, 3, 6)


def test_a_cordoned_node_gives_no_room_and_a_sample_gives_the_measured_use(status):
    spare = node("spare", 9, {"cpu": "8", "memory": "8Gi"}, "") | {"spec": {"unschedulable": True}}
    sample = {"apiVersion": "metrics.k8s.io/v1beta1", "kind": "NodeMetrics", "usage": {"cpu": "1", "memory": "2Gi"}}
    general, _, pool = status(more=[spare, sample | {"metadata": {"name": node_name("general", 0)}}])["pools"]
    assert pool["unavailableNodes"] == 1
    assert not {"largestPod", "hourlyCost"} & set(pool)
    assert (general["cpu"]["measuredPercent"], general["memory"]["measuredPercent"]) == (25, 12.5)


def test_pending_workloads_come_with_their_cause(status):
    assert by_name(status()["pending"]) == {
        "shop/api": (
            3,
            "not created: exceeded quota shop/compute: requests.cpu is at 38 of 38, and 1 more is asked for",
        ),
        "data/renderer": (3, "nearest node: does not match eks.amazonaws.com/nodegroup=genral"),
        "data/importer": (2, "it asks for 6 cpu, and the largest node that it may use has 4"),
        "ml/train": (1, "Insufficient nvidia.com/gpu on 26 of 26 nodes"),
    }


def test_pods_that_admission_refuses_are_stuck_without_any_quota(status):
    limit = {
        "apiVersion": "v1",
        "kind": "LimitRange",
        "metadata": {"namespace": "batch", "name": "least"},
        "spec": {"limits": [{"type": "Container", "min": {"cpu": "2"}}]},
    }
    tiny = deployment("batch/tiny", {"cpu": "1"}, [], replicas=2)
    pods, reason = by_name(status(more=[*tiny, limit])["pending"])["batch/tiny"]
    assert pods == 2 and reason.startswith("not created: ") and "LimitRange" in reason
    assert "does not show why" in by_name(status(more=tiny)["pending"])["batch/tiny"][1]


def test_a_missing_priority_class_counts_only_where_the_dump_lists_them(status):
    lost = deployment("batch/lost", {"cpu": "1"}, [], replicas=2, priorityClassName="gone")
    listed = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "high"}, "value": 9}
    assert "gone" in by_name(status(more=[*lost, listed])["pending"])["batch/lost"][1]
    assert "does not show why" in by_name(status(more=lost)["pending"])["batch/lost"][1]


def test_replicas_that_fit_one_at_a_time_but_not_together_are_stuck(status):
    answer = status("-n", "batch", more=deployment("batch/wide", {"cpu": "20"}, [""] * 5))
    assert (by_name(answer["pending"])["batch/wide"][0], answer["podsThatWouldFit"]) == (3, 2)


def test_replicas_that_are_missing_for_no_visible_reason_are_not_passed_over(status):
    answer = status("-n", "batch", more=deployment("batch/hooked", {"cpu": "1"}, [], replicas=2))
    assert by_name(answer["pending"]) == {"batch/hooked": (2, "not created, and the input does not show why")}


def test_the_other_risks_are_named(status):
    answer = status()
    assert by_name(answer["concentrated"]) == {
        "payments/fraud": (4, "all in eu-1a"),
        "payments/web": (2, "all on one node"),
    }
    assert by_name(answer["budgets"]) == {"payments/fraud": (4, "minAvailable 4")}
    assert by_name(answer["quotas"]) == {"shop/compute": (38, "requests.cpu is at 38 of 38")}


def test_each_command_that_it_names_goes_deeper(status, on_fleet):
    answer = status()
    for risk in answer["pending"] + answer["concentrated"] + answer["budgets"] + answer["quotas"]:
        _, *args = shlex.split(risk["command"])
        assert risk["name"].split("/")[1] in on_fleet(*args, status=None).stdout, risk


def test_a_namespace_narrows_the_risks_and_not_the_pools(status):
    answer = status("-n", "payments")
    assert (answer["pending"], answer["quotas"], len(answer["budgets"]), answer["cluster"]["nodes"]) == ([], [], 1, 26)


def test_pools_and_prices_can_be_given(status, tmp_path):
    assert [(pool["pool"], pool["nodes"]) for pool in status("--pool-label", "team")["pools"]] == [("shared", 26)]
    typed = node("spare", 9, {"cpu": "8"}, "1")
    typed["metadata"]["labels"]["node.kubernetes.io/instance-type"] = "m6i.large"
    (tmp_path / "prices.csv").write_text("instance type,price\nm6i.large,0.5\n")
    assert status("--prices", tmp_path / "prices.csv", more=[typed])["cluster"]["hourlyCost"] == 26.5


def owned(kind, key, hosts, owner=None, status=None, **spec):
    """A workload of one CPU a pod that controls its pods itself, with a pod on each host."""
    _, workload, *pods = deployment(key, {"cpu": "1"}, hosts)
    name = key.split("/")[1]
    workload |= {"kind": kind, "apiVersion": "batch/v1" if kind == "Job" else "apps/v1", "status": status or {}}
    del workload["spec"]["replicas"]
    workload["spec"] = workload["spec"] | spec
    workload["metadata"]["name"] = name
    workload["metadata"]["ownerReferences"] = [{"kind": owner, "name": "top", "controller": True}] if owner else []
    for pod in pods:
        pod["metadata"]["ownerReferences"][0] |= {"kind": kind, "name": name}
    return [workload, *pods]


def pod_quota(namespace, pods):
    metadata = {"namespace": namespace, "name": "few"}
    return {"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": {"pods": str(pods)}}}


HOST = node_name("general", 13)
DONE = {"succeeded": 3, "conditions": [{"type": "Complete", "status": "True"}]}


@pytest.mark.parametrize(
    "objects, missing",
    [
        (owned("Job", "ops/x", [HOST], parallelism=3), {"ops/x": 2}),
        (owned("Job", "ops/x", [HOST], "CronJob", parallelism=3), {"ops/top": 2}),
        (owned("Job", "ops/x", [HOST], status={"succeeded": 3}, parallelism=3, completions=5), {"ops/x": 1}),
        (owned("Job", "ops/x", [], status=DONE, parallelism=3, completions=3), {}),
        (owned("Job", "ops/x", [], parallelism=3, suspend=True), {}),
        (owned("DaemonSet", "ops/x", [HOST]), {"ops/x": 25}),
        (owned("StatefulSet", "ops/x", [HOST], "Prometheus", replicas=3), {"ops/top": 2}),
        (owned("ReplicaSet", "ops/x", [HOST], "Rollout", replicas=2), {"ops/top": 1}),
    ],
    ids=["job", "cron job", "last completions", "done", "suspended", "daemons", "operator", "rollout"],
)
def test_every_controllers_refused_pods_are_found(status, on_fleet, objects, missing):
    more = [*objects, pod_quota("ops", 1)]
    pending = status("-n", "ops", more=more)["pending"]
    assert {each["name"]: each["pods"] for each in pending} == missing
    for each in pending:
        assert each["reason"].startswith("not created: exceeded quota ops/few")
        assert "ops/few" in on_fleet(*each["command"].split()[1:], more=more).stdout


def test_a_daemon_set_lacks_no_pod_on_a_node_that_it_does_not_tolerate(status):
    daemons = owned("DaemonSet", "ops/x", [HOST])
    daemons[0]["spec"]["template"]["spec"] = daemons[0]["spec"]["template"]["spec"] | {"nodeSelector": {"team": "own"}}
    plain, cordoned, tainted = (node("own", i, {"cpu": "8"}, "") for i in (7, 8, 9))
    cordoned["spec"] = {"taints": [{"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}]}
    tainted["spec"] = {"taints": [{"key": "dedicated", "effect": "NoSchedule"}]}
    for each in (plain, cordoned, tainted):
        each["metadata"]["labels"]["team"] = "own"
    assert by_name(status("-n", "ops", more=[*daemons, plain, cordoned, tainted])["pending"])["ops/x"][0] == 2


def test_a_stateful_set_waits_for_its_terminating_pod(status):
    stateful_set, pod = owned("StatefulSet", "ops/x", [HOST], replicas=1)
    pod["metadata"]["deletionTimestamp"] = "2025-01-01T00:00:00Z"
    assert "is terminating" in by_name(status("-n", "ops", more=[stateful_set, pod])["pending"])["ops/x"][1]


def test_a_rollout_whose_surge_is_refused_is_stuck(status):
    top, old, pod = deployment("ops/x", {"cpu": "1"}, [HOST])
    new = old | {"metadata": old["metadata"] | {"name": "x-new", "uid": "new"}}
    assert list(by_name(status("-n", "ops", more=[top, old, pod, new, pod_quota("ops", 1)])["pending"])) == ["ops/x"]
    assert status("-n", "ops", more=[top, old, pod, new])["pending"] == []


def tainted_node(pool, number, key):
    taints = [{"key": key, "effect": "NoSchedule"}]
    return node(pool, number, {"cpu": "64", "memory": "64Gi"}, "") | {"spec": {"taints": taints}}


def test_the_largest_pod_goes_on_a_tainted_node_only_where_there_is_no_other(status, on_fleet):
    more = [tainted_node("general", 50, "dedicated"), tainted_node("own", 51, "dedicated")]
    general, _, own = status(more=more)["pools"]
    assert (general["largestPod"]["cpu"], "taints" in general["largestPod"]) == (3, False)
    assert (own["largestPod"]["cpu"], own["largestPod"]["taints"]) == (64, ["dedicated:NoSchedule"])
    assert "64 cpu, 64Gi *" in on_fleet("status", more=more).stdout


@pytest.mark.parametrize("key", ["node.kubernetes.io/disk-pressure", "ToBeDeletedByClusterAutoscaler"])
def test_a_node_in_trouble_or_on_its_way_out_gives_no_room(status, key):
    own = status(more=[tainted_node("own", 51, key)])["pools"][2]
    assert (own["unavailableNodes"], "largestPod" in own) == (1, False)


def test_room_that_is_held_for_a_nominated_pod_is_not_free(status):
    host = node("own", 9, {"cpu": "8", "memory": "8Gi", "nvidia.com/gpu": "4"}, "")
    *owners, pod = deployment("ops/x", {"cpu": "5", "memory": "2Gi", "nvidia.com/gpu": "3"}, [""])
    pod["status"]["nominatedNodeName"] = host["metadata"]["name"]
    largest = status(more=[host, *owners, pod])["pools"][2]["largestPod"]
    assert (largest["cpu"], largest["memory"], largest["gpus"]) == (3, 6 * GIB, 1)


def test_a_namespace_is_named_and_shown_the_pods_that_it_would_lose(status, on_fleet):
    urgent = deployment("ops/urgent", {"nvidia.com/gpu": "8"}, [""], priority=100)
    answer = status("-n", "ml", more=urgent)
    assert (answer["namespace"], by_name(answer["preempted"])) == (
        "ml",
        {"ml/serve": (1, "to make room for ops/urgent")},
    )
    assert status("-n", "payments", more=urgent)["preempted"] == []
    table = on_fleet("status", "-n", "ml", more=urgent).stdout
    assert "1 pod of namespace ml is stuck, and 1 would be preempted" in table


def test_a_cause_has_a_subject(stowage):
    assert "1 of 1 node had no single GPU" in stowage("status", "-f", "examples/gpus.yaml").stdout


def test_a_half_rounds_up_and_costs_have_two_decimals(on_fleet):
    host = node("own", 9, {"cpu": "8", "memory": "8Gi"}, "0.4")
    more = [host, *deployment("ops/x", {"cpu": "1"}, [host["metadata"]["name"]])]
    for command in (["status"], ["shrink", "--iterations=10", "--min-nodes=99"]):
        [row] = [line.split() for line in on_fleet(*command, more=more).stdout.splitlines() if " 0.40" in line]
        assert {"own", "13%", "0.40"} <= set(row)
