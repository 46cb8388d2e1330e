"""`shrink`, `make-room`, `--save` and `schedule --add-nodes auto`, as a user calls them."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from ruled_cluster import ZONE, RuledCluster

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ["-f", "examples/cluster.yaml"]


def as_input(*items):
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": items})


def node(name, zone, cpu="4", **labels):
    labels = {"kubernetes.io/hostname": name, ZONE: zone, "pool": "general", **labels}
    metadata = {"name": name, "uid": name, "labels": labels}
    return {"kind": "Node", "metadata": metadata, "status": {"allocatable": {"cpu": cpu, "pods": "110"}}}


def deployment(name, replicas, cpu, metadata=None, **spec):
    containers = [{"name": "main", "resources": {"requests": {"cpu": cpu}}}]
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": containers, **spec}}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": name}}, "template": template}
    return {"kind": "Deployment", "metadata": {"name": name, **(metadata or {})}, "spec": spec}


@pytest.mark.parametrize("command", ["shrink", "make-room"])
@pytest.mark.parametrize("mode", [[], ["--predicted"]], ids=["steered", "predicted"])
def test_plans_obey_every_rule_by_an_independent_replay(stowage, command, mode):
    value = moves = 0
    for seed in range(int(os.environ.get("STOWAGE_SEEDS", 8))):
        cluster = RuledCluster(seed, with_pending=command == "make-room")
        flags = ["-f", "-", "-o=json", "--iterations=2000", f"--seed={seed}", *mode]
        plan = json.loads(stowage(command, *flags, input=as_input(*cluster.objects())).stdout)
        assert cluster.faults_in(plan) == [], f"seed {seed}"
        value += len(plan.get("freed", plan.get("placements")))
        moves += len(plan["moves"])
    assert value >= 8 and moves >= 8


def test_iterations_make_a_search_repeatable(stowage):
    dump = as_input(*RuledCluster(1).objects())
    plans = {stowage("shrink", "-f", "-", "--iterations=3000", f"--threads={n}", input=dump).stdout for n in (1, 3)}
    assert len(plans) == 1


def test_an_interrupt_gives_the_best_plan_so_far(tmp_path):
    (tmp_path / "dump.json").write_text(as_input(*RuledCluster(1, nodes=80).objects()))
    program = os.environ.get("STOWAGE", ROOT / "build/stowage")
    argv = [program, "shrink", "-f", tmp_path / "dump.json", "--time-limit=10m", "--threads=1", "-o=json"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as search:

        def is_searching():
            status = dict(line.split(":", 1) for line in Path(f"/proc/{search.pid}/status").read_text().splitlines())
            return int(status["SigBlk"], 16) >> (signal.SIGINT - 1) == 1 + 2 ** (signal.SIGTERM - signal.SIGINT)

        while search.poll() is None and not is_searching():
            time.sleep(0.02)
        search.send_signal(signal.SIGINT)
        assert json.loads(search.communicate(timeout=60)[0])["searchEnded"] == "interrupted"
    assert search.returncode == 0


def test_shrink_reports_pools_and_prices_in_every_form(stowage, tmp_path):
    (tmp_path / "prices.csv").write_text("Instance type;Price\r\nbig;0,50 €\r\n")
    long_name = "ip-10-100-200-{}.ap-southeast-2.compute.internal".format
    nodes = [node(long_name(i), "a", **{"node.kubernetes.io/instance-type": "big"}) for i in range(5)]
    flags = ["shrink", "-f", "-", "--prices", tmp_path / "prices.csv", "--min-nodes", "general=2"]
    plan = json.loads(stowage(*flags, "-o=json", input=as_input(*nodes)).stdout)
    assert (plan["saving"], plan["bound"], plan["searchEnded"]) == (1.5, 1.5, "optimal")
    assert [(each["pool"], each["before"]["cost"], each["after"]["nodes"]) for each in plan["pools"]] == [
        ("general", 2.5, 2)
    ]
    table = stowage(*flags, "--report", tmp_path / "plan.html", input=as_input(*nodes)).stdout
    assert max(map(len, table.splitlines())) <= 120
    for text in (table, (tmp_path / "plan.html").read_text()):
        assert "3 of 5 nodes can go, saving 1.50 an hour" in text and "its pool must keep 2 nodes" in text


@pytest.mark.parametrize(
    "spec, freed",
    [
        ({}, ["empty"]),
        ({"unschedulable": True}, []),
        ({"taints": [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}]}, []),
        ({"taints": [{"key": "gpu", "effect": "NoSchedule"}]}, []),
        ({"taints": [{"key": "gpu", "effect": "PreferNoSchedule"}]}, ["empty"]),
    ],
    ids=["open", "cordoned", "control plane", "tainted", "only avoided"],
)
def test_headroom_is_only_where_pods_may_go(stowage, spec, freed):
    filler = deployment("filler", 1, "4", nodeName="full")["spec"]["template"]["spec"]
    nodes = [node("full", "a"), node("empty", "a", pool="spare"), {**node("other", "a"), "spec": spec}]
    dump = as_input(*nodes, {"kind": "Pod", "metadata": {"name": "filler"}, "spec": filler})
    result = stowage("shrink", "-f", "-", "--headroom=20", "-l", "pool=spare", "-o=json", input=dump)
    assert json.loads(result.stdout)["freed"] == freed


def test_a_tainted_pool_keeps_its_own_headroom(stowage):
    tainted = [
        {**node(f"gpu-{i}", "a", pool="gpu"), "spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}}
        for i in range(3)
    ]
    filler = deployment("filler", 1, "4", nodeName="gpu-0")["spec"]["template"]["spec"]
    dump = as_input(*tainted, node("open", "a"), {"kind": "Pod", "metadata": {"name": "filler"}, "spec": filler})
    result = stowage("shrink", "-f", "-", "--headroom=20", "-l", "pool=gpu", "-o=json", input=dump)
    assert json.loads(result.stdout)["freed"] in (["gpu-1"], ["gpu-2"])


@pytest.mark.parametrize(
    "fault",
    [
        {"spec": {"unschedulable": True}},
        {"status": {"allocatable": {"cpu": "4", "pods": "9"}, "conditions": [{"type": "Ready", "status": "False"}]}},
        {"spec": {"taints": [{"key": "ToBeDeletedByClusterAutoscaler", "effect": "NoSchedule"}]}},
    ],
    ids=["cordoned", "not ready", "being deleted"],
)
@pytest.mark.parametrize("least, freed", [(1, 1), (2, 0)])
def test_min_nodes_counts_only_those_that_take_pods(stowage, fault, least, freed):
    dump = as_input(node("a", "a", ok="y"), node("b", "a", ok="y"), {**node("c", "a"), **fault})
    result = stowage("shrink", "-f", "-", f"--min-nodes={least}", "-l", "ok=y", "-o=json", input=dump)
    assert len(json.loads(result.stdout)["freed"]) == freed


def test_make_room_takes_a_workload_and_explain_offers_it(stowage, tmp_path):
    def replica(name, place):
        owner = {"kind": "ReplicaSet", "name": name, "controller": True}
        spec = deployment(name, 1, "2", nodeName=place)["spec"]["template"]["spec"]
        return {"kind": "Pod", "metadata": {"name": name, "ownerReferences": [owner]}, "spec": spec}

    dump = as_input(node("a", "a"), node("b", "a"), replica("x", "a"), replica("y", "b"), deployment("other", 2, "2"))
    (tmp_path / "train.json").write_text(json.dumps(deployment("train", 1, "4")))
    for ask in (["--workload", tmp_path / "train.json"], ["-f", tmp_path / "train.json", "default/train"]):
        plan = json.loads(stowage("make-room", "-f", "-", *ask, "-o=json", input=dump).stdout)
        assert len(plan["moves"]) == 1 and [each["pod"] for each in plan["placements"]] == ["default/train-1"]
    explained = stowage("explain", "-f", "-", "-f", tmp_path / "train.json", "train-1", input=dump).stdout
    assert "stowage make-room default/train-1" in explained


def test_save_replaces_only_a_plan_and_apply_refuses_a_steered_one(stowage, tmp_path):
    plan, dump = tmp_path / "plan.yaml", as_input(node("a", "a"))
    plan.write_text("precious")
    assert "not a saved plan" in stowage("shrink", "-f", "-", "--save", plan, input=dump, status=2).stderr
    assert plan.read_text() == "precious"
    plan.unlink()
    for _ in range(2):
        assert "will refuse" in stowage("shrink", "-f", "-", "--save", plan, input=dump).stderr
    assert "plan again with --predicted" in stowage("apply", plan, status=2).stderr
    assert "not a saved plan" in stowage("apply", "examples/policy.yaml", status=2).stderr


@pytest.mark.parametrize(
    "args, message",
    [
        (["shrink", "--min-nodes", "genral=1"], 'did you mean "general"?'),
        (["shrink", "--min-nodes", "general"], "neither N nor POOL=N"),
        (["shrink", "--headroom", "100"], "from 0 to 99"),
        (["shrink", "--survive", "zone"], "--survive: no node has the label"),
        (["shrink", "-l", "pool=none"], "no node matches"),
        (["shrink", "--pool-label", "none"], "no node has the label"),
        (["shrink", "--time-limit", "1s", "--iterations", "5"], "give one of them"),
        (["shrink", "--save", "missing/plan.yaml"], "there is no folder missing"),
        (["make-room", "shop/api-4"], "does not wait for a node"),
        (["schedule", "--add-nodes", "auto"], "needs --like"),
        (["schedule", "--scale", "hpa-max"], "no HorizontalPodAutoscaler"),
    ],
)
def test_a_slip_is_named(stowage, args, message):
    assert message in stowage(*args, *EXAMPLE, status=2).stderr


SPREAD = [
    {
        "maxSkew": 1,
        "topologyKey": ZONE,
        "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": {"matchLabels": {"app": "web"}},
    }
]
AUTOSCALER = {
    "apiVersion": "autoscaling/v2",
    "kind": "HorizontalPodAutoscaler",
    "metadata": {"name": "web"},
    "spec": {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": 10},
}


@pytest.mark.parametrize(
    "objects, flags, added, left",
    [
        ([deployment("web", 6, "2")], [], {}, 0),
        ([deployment("web", 18, "2", topologySpreadConstraints=SPREAD)], [], {"a": 2, "b": 2, "c": 2}, 0),
        ([deployment("web", 7, "2", nodeSelector={ZONE: "c"})], [], {"c": 3}, 0),
        ([deployment("web", 7, "2"), deployment("giant", 1, "64")], [], {"a": 1}, 1),
        ([deployment("web", 0, "2", {"uid": "stored"}), AUTOSCALER], ["--scale=hpa-max"], {"a": 1, "b": 1}, 0),
    ],
    ids=["enough", "spread", "one zone", "hopeless", "autoscaled"],
)
def test_auto_adds_the_fewest_nodes_over_the_zones(stowage, objects, flags, added, left):
    dump = as_input(*(node(f"node-{zone}", zone) for zone in "abc"), *objects)
    result = json.loads(
        stowage("schedule", "-f", "-", "--add-nodes=auto", "--like=node-a", "-o=json", *flags, input=dump).stdout
    )
    assert {each["zone"]: each["count"] for each in result["addedNodes"]} == added
    assert len(result["unschedulable"]) == left


def test_auto_tells_the_nodes_that_are_only_for_pods_pending_before(stowage):
    old = {"kind": "Pod", "metadata": {"name": "old", "uid": "old"}}
    old["spec"] = deployment("old", 1, "4")["spec"]["template"]["spec"]
    dump = as_input(node("node-a", "a"), old, deployment("web", 2, "4"))
    flags = ["schedule", "-f", "-", "--add-nodes=auto", "--like=node-a"]
    result = json.loads(stowage(*flags, "-o=json", input=dump).stdout)
    assert result["addedNodes"][0]["count"] == 2
    assert result["addedForPendingBefore"] == {"nodes": 1, "pods": ["default/old"]}
    assert "The change itself needs 1 node." in stowage(*flags, input=dump).stdout


def test_a_peak_says_what_its_quota_would_refuse(stowage):
    quota = {"kind": "ResourceQuota", "metadata": {"name": "compute"}, "spec": {"hard": {"requests.cpu": "4"}}}
    dump = as_input(node("node-a", "a", "64"), deployment("web", 0, "1", {"uid": "stored"}), AUTOSCALER, quota)
    result = stowage("schedule", "-f", "-", "--scale=hpa-max", input=dump)
    assert "Admission would refuse 6 new pods" in result.stdout
    assert "in quota default/compute, raise requests.cpu to 10" in result.stderr
