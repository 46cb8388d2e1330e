"""Each offline command treats a gang as one thing."""

import json

import pytest

RACK = "example.com/rack"
GROUP_LABEL = {"scheduling.x-k8s.io/pod-group": "train"}
POLICY = {
    "apiVersion": "descheduler/v1alpha2",
    "kind": "DeschedulerPolicy",
    "profiles": [
        {
            "name": "taints",
            "pluginConfig": [{"name": "RemovePodsViolatingNodeTaints"}],
            "plugins": {"deschedule": {"enabled": ["RemovePodsViolatingNodeTaints"]}},
        }
    ],
}


def node(name, **spec):
    metadata = {"name": name, "labels": {RACK: name[0]}}
    status = {"allocatable": {"cpu": 1, "pods": 9}, "conditions": [{"type": "Ready", "status": "True"}]}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "spec": spec, "status": status}


def group(minimum):
    version = "scheduling.x-k8s.io/v1alpha1"
    return {"apiVersion": version, "kind": "PodGroup", "metadata": {"name": "train"}, "spec": {"minMember": minimum}}


def workers(replicas, in_one_rack=False):
    annotations = {"kueue.x-k8s.io/podset-required-topology": RACK} if in_one_rack else {}
    template = {
        "metadata": {"labels": GROUP_LABEL, "annotations": annotations},
        "spec": {"containers": [{"name": "main", "image": "train", "resources": {"requests": {"cpu": 1}}}]},
    }
    spec = {"replicas": replicas, "selector": {"matchLabels": GROUP_LABEL}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": {"name": "train"}, "spec": spec}


def named(name, workload):
    return {**workload, "metadata": {"name": name}}


def running_on(*names, owner=None):
    owner = owner or workers(len(names))
    title = owner["metadata"]["uid"] = owner["metadata"]["name"]
    template = owner["spec"]["template"]
    reference = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": title, "uid": title, "controller": True}
    return [owner] + [
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {**template["metadata"], "name": f"on-{name}", "uid": name, "ownerReferences": [reference]},
            "spec": {**template["spec"], "nodeName": name},
            "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
        }
        for name in names
    ]


NODES = [node("a1"), node("a2"), node("b1")]


@pytest.fixture
def ask(stowage, tmp_path):
    """Runs a command on `cluster`, and returns its JSON. Each keyword but `status` is a flag that names a file."""

    def call(command, cluster, status=0, **files):
        flags = []
        for flag, value in {"filename": cluster, **files}.items():
            path = tmp_path / f"{flag}.json"
            path.write_text(json.dumps({"kind": "List", "items": value} if isinstance(value, list) else value))
            flags += [f"--{flag}", path]
        return json.loads(stowage(*command.split(), *flags, "-o", "json", status=status).stdout)

    return call


def test_explain_says_how_many_fit_and_what_would_admit_the_rest(ask):
    first = ask("explain", [*NODES, group(3), workers(3, in_one_rack=True)])["pods"][0]
    assert f"only 2 of 3 members fit in one {RACK}" in first["message"]
    assert (first["gang"]["fitting"], first["gang"]["minimum"]) == (2, 3)
    add, widen, lower = first["gang"]["remedies"]
    assert add.startswith("add one node like a") and "preferred" in widen and lower == "lower its minimum to 2"


@pytest.mark.parametrize("command", ["schedule", "explain"])
def test_the_text_fits_a_terminal(stowage, command):
    lines = stowage(command, "-f", "examples/gang.yaml").stdout.splitlines()
    assert any("only 2 of 3 members" in line for line in lines) and max(map(len, lines)) <= 120


@pytest.mark.parametrize("minimum, in_one_rack, total", [(3, False, 3), (4, False, 0), (2, True, 2), (3, True, 0)])
def test_capacity_counts_only_what_would_start(ask, minimum, in_one_rack, total):
    assert ask("capacity", [*NODES, group(minimum)], workload=workers(1, in_one_rack))["total"] == total


@pytest.mark.parametrize("policy, total", [("OrderedReady", 0), ("Parallel", 3)])
def test_a_statefulset_that_makes_one_pod_at_a_time_cannot_start_a_gang(ask, policy, total):
    ordered = {**workers(3), "kind": "StatefulSet"}
    ordered["spec"]["podManagementPolicy"] = policy
    assert ask("capacity", [*NODES, group(3)], workload=ordered)["total"] == total


@pytest.mark.parametrize(
    "rules, total", [({"minMember": 2}, 2), ({"minMember": 3}, 0), ({"minMember": 2, "minResources": {"cpu": 4}}, 0)]
)
def test_sets_count_only_if_their_gang_would_start(ask, rules, total):
    pair = [named("leader", workers(1)), workers(1)]
    assert ask("capacity", [*NODES, {**group(0), "spec": rules}], workload=pair)["total"] == total


def test_the_topology_that_one_workload_asks_for_holds_for_its_whole_set(ask):
    parts = [workers(2), named("leader", workers(1, in_one_rack=True))]
    assert ask("capacity", [*NODES, node("b2"), group(3)], workload=parts)["total"] == 0
    assert ask("capacity", [*NODES, node("b2"), node("b3"), group(3)], workload=parts)["total"] == 3


def test_the_topology_of_a_composite_group_bounds_capacity_and_moves(ask):
    def declare(kind, name, **spec):
        return {"apiVersion": "scheduling.k8s.io/v1alpha3", "kind": kind, "metadata": {"name": name}, "spec": spec}

    one_rack = {"topology": [{"key": RACK}]}
    groups = [
        declare("CompositePodGroup", "all", schedulingPolicy={"basic": {}}, schedulingConstraints=one_rack),
        declare("PodGroup", "part", schedulingPolicy={"gang": {"minCount": 1}}, parentCompositePodGroupName="all"),
    ]
    part = workers(2)
    part["spec"]["template"]["spec"]["schedulingGroup"] = {"podGroupName": "part"}
    assert ask("capacity", [*NODES, *groups], workload=part)["total"] == 2
    tainted = node("a1", taints=[{"key": "old", "effect": "NoSchedule"}])
    cluster = [tainted, *NODES[1:], *groups, *running_on("a1", "a2", owner=part)]
    assert ask("rebalance", cluster, policy=POLICY)["moves"] == []
    assert [move["to"] for move in ask("rebalance", [*cluster, node("a3")], policy=POLICY)["moves"]] == ["a3"]


@pytest.mark.parametrize("change, warns", [(workers(2), True), (group(4), True), (group(2), False)])
def test_check_warns_of_a_gang_that_it_leaves_under_its_minimum(stowage, tmp_path, change, warns):
    cluster, release = tmp_path / "cluster.json", tmp_path / "release.json"
    cluster.write_text(json.dumps({"kind": "List", "items": [*NODES, group(3), *running_on("a1", "a2", "b1")]}))
    release.write_text(json.dumps(change))
    result = stowage("check", "-f", cluster, "--release", release)
    assert ("leaves the gang default/train under its minimum" in result.stderr) == warns


@pytest.mark.parametrize("minimum, down", [(3, 2), (2, 0)])
def test_an_outage_adds_up_what_the_workloads_of_a_gang_lose(ask, minimum, down):
    nodes = [node(name) for name in ("a1", "a2", "a3", "a4", "b1", "b2")]
    pods = [*running_on("a1", "b1"), *running_on("a2", "b2", owner=named("servers", workers(2)))]
    [drill] = ask(f"drill outage --nodes {RACK}=b", [*nodes, group(minimum), *pods])["drills"]
    assert len(drill["downUntilReplaced"]) == down


def test_check_plays_a_gang_whole(ask):
    ask("check", NODES, release=[group(3), workers(3)])
    [train] = ask("check", NODES, release=[group(4), workers(4)], status=1)["workloads"]
    assert "only 3 of 4 members fit" in json.dumps(train)


@pytest.mark.parametrize("minimum, is_down", [(3, True), (2, False)])
def test_a_drill_counts_a_gang_under_its_minimum_as_down(ask, minimum, is_down):
    result = ask(f"drill outage --nodes {RACK}=b", [*NODES, group(minimum), *running_on("a1", "a2", "b1")], status=1)
    assert ("too few for the gang default/train" in json.dumps(result)) == is_down


@pytest.mark.parametrize("minimum, moves", [(3, 0), (2, 1), (1, 2)])
def test_a_wave_of_moves_leaves_a_gang_its_minimum(ask, minimum, moves):
    tainted = [node(name, taints=[{"key": "old", "effect": "NoSchedule"}]) for name in ("a1", "a2")]
    budget = {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"name": "train"},
        "spec": {"maxUnavailable": 3, "selector": {"matchLabels": GROUP_LABEL}},
    }
    cluster = [*tainted, node("b1"), node("b2"), node("b3"), budget, group(minimum), *running_on("a1", "a2", "b1")]
    plan = ask("rebalance", cluster, policy=POLICY)
    assert [move["wave"] for move in plan["moves"]].count(1) == moves
    assert ["gang default/train" in each["reason"] for each in plan["kept"]] == ([] if moves else [True, True])
