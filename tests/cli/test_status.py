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
