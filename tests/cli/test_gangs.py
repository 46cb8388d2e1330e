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


@pytest.mark.parametrize(
    "change, lack", [(workers(2), "2 of 3"), (group(4), "3 of 4"), (group(2), ""), (workers(0), "")]
)
def test_check_fails_a_release_that_leaves_a_gang_under_its_minimum(ask, change, lack):
    answer = ask("check", [*NODES, group(3), *running_on("a1", "a2", "b1")], release=change, status=1 if lack else 0)
    found = [(each["name"], lack in each["reason"]) for each in answer["gangsUnderMinimum"]]
    assert found == ([("default/train", True)] if lack else [])


def test_check_does_not_blame_a_release_for_a_gang_that_was_short_or_has_done_its_work(ask):
    ask("check", [*NODES, group(3), *running_on("a1", "a2")], release=group(4))
    template = workers(1)["spec"]["template"]
    template["spec"]["restartPolicy"] = "Never"
    launcher = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "launch"}, "spec": {"template": template}}
    ask("check", NODES, release=[group(3), workers(2), launcher])


@pytest.mark.parametrize("minimum, warns", [(3, True), (2, False)])
def test_check_warns_of_a_rollout_that_stops_a_gang_for_a_while(ask, minimum, warns):
    old, new = ({**workers(3), "kind": "Deployment"} for _ in range(2))
    new["spec"]["strategy"] = {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}
    new["spec"]["template"]["spec"]["containers"][0]["image"] = "newer"
    warnings = ask("check", [*NODES, group(minimum), old], release=new)["warnings"]
    assert ("the gang default/train is under its minimum until its pods are replaced" in warnings) == warns


def test_check_says_that_an_elastic_quota_is_not_judged_without_its_plugin(ask):
    quota = {**group(0), "kind": "ElasticQuota", "spec": {"min": {"cpu": 1}, "max": {"cpu": 1}}}
    config = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "profiles": [{"plugins": {"multiPoint": {"enabled": [{"name": "CapacityScheduling"}]}}}],
    }
    for cluster, release in ([*NODES, quota], [group(1), workers(2)]), (NODES, [quota]):
        [warning] = ask("check", cluster, release=release)["warnings"]
        assert warning.startswith("ElasticQuota default/train is not judged")
    assert ask("check", [*NODES, quota], release=[group(1), workers(2)], config=config, status=1)["warnings"] == []


@pytest.mark.parametrize("together, minimum, down", [(True, 3, 2), (True, 2, 0), (False, 3, 0)])
def test_a_drain_adds_up_what_the_workloads_of_a_gang_lose_at_once(ask, together, minimum, down):
    nodes = [node(name) for name in ("a1", "a2", "a3", "a4", "b1", "b2")]
    nodes[4]["status"]["allocatable"]["cpu"] = 2
    pods = [*running_on("a1", "b1"), *running_on("a2", "b2", owner=named("servers", workers(2)))]
    pods[-1]["spec"]["nodeName"] = "b1" if together else "b2"
    [drill] = ask(f"drill drain --nodes {RACK}=b", [*nodes, group(minimum), *pods])["drills"]
    assert len(drill["downUntilReplaced"]) == down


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


def member(name, labels, **spec):
    template = workers(1)["spec"]["template"]
    metadata = {"name": name, "labels": {**GROUP_LABEL, **labels}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {**template["spec"], **spec}}


def near_or_far(kind, **labels):
    term = {"labelSelector": {"matchLabels": labels}, "topologyKey": RACK}
    return {kind: {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}


@pytest.mark.parametrize("first, second", [("x", "y"), ("y", "x")])
@pytest.mark.parametrize("rack", ["a", "b"])
def test_members_that_a_running_pod_tells_apart_by_their_labels_are_not_alike(ask, first, second, rack):
    guard = member("guard", {}, nodeName=f"{rack}1", affinity=near_or_far("podAntiAffinity", role="x"))
    guard["metadata"]["labels"], guard["spec"]["containers"] = {}, [{"name": "main"}]
    members = [member("m0", {"role": first}), member("m1", {"role": second})]
    placed = ask("schedule", [node("a1"), node("b1"), guard, group(2), *members])["placements"]
    assert [each["pod"] for each in placed if each["node"] == f"{rack}1"] == [f"default/m{int(second == 'y')}"]


@pytest.mark.parametrize("roles", [("worker", "leader"), ("leader", "worker")])
def test_members_that_their_own_rules_tell_apart_by_their_labels_are_not_alike(ask, roles):
    affinity = near_or_far("podAffinity", role="leader")
    members = [member(f"m{i}", {"role": role}, affinity=affinity) for i, role in enumerate(roles)]
    assert sorted(each["node"] for each in ask("schedule", [*NODES, group(2), *members])["placements"]) == ["a1", "a2"]


@pytest.mark.parametrize("version, priority, warns", [("1.37", 5, True), ("1.37", 0, False), ("1.36", 5, False)])
def test_members_of_another_priority_than_their_group_bring_a_warning(stowage, version, priority, warns):
    spec = {"schedulingPolicy": {"gang": {"minCount": 1}}, "priority": 0}
    declared = {**group(1), "apiVersion": "scheduling.k8s.io/v1beta1", "spec": spec}
    pod = member("m", {}, schedulingGroup={"podGroupName": "train"}, priority=priority)
    dump = json.dumps({"kind": "List", "items": [*NODES, declared, pod]})
    result = stowage("schedule", "-f", "-", f"--kubernetes-version={version}", input=dump)
    assert ("their group's priority" in " ".join(result.stderr.split())) == warns
