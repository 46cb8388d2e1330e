"""`check` and `drill` as a pipeline sees them, and what `schedule`, `capacity` and `deploy` take from their model."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHOP = ["-f", "examples/shop.yaml"]
RELEASE = (ROOT / "examples/shop-release.yaml").read_text()
FITTING = RELEASE.replace("750m", "600m")
ZONE = "topology.kubernetes.io/zone"
RAY = "{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: ray}, spec: {head: {spec: {containers: [{}]}}}}"


def deployment(name, cpu, replicas=1, namespace="shop", **pod):
    labels = {"app": name}
    spec = {"containers": [{"name": "main", "resources": {"requests": {"cpu": cpu}}}], **pod}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": spec},
        },
    }


@pytest.fixture
def check(stowage):
    return lambda release, *flags, **options: stowage(
        "check", *SHOP, "--release", "-", *flags, input=release, **options
    )


@pytest.fixture
def write(tmp_path):
    def to_file(*objects):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        path.write_text(json.dumps({"kind": "List", "items": objects}))
        return path

    return to_file


def test_check_takes_a_namespace_for_manifests_that_name_none(check):
    bare = RELEASE.replace("namespace: shop, ", "")
    [web] = json.loads(check(bare, "-n", "shop", "-o", "json", status=1).stdout)["workloads"]
    assert (web["name"], web["result"], web["updated"], web["fixes"][0]["kind"]) == ("shop/web", "stalls", 4, "quota")
    astray = check(bare, "-o", "yaml")
    assert "default/web" in astray.stdout and "add -n shop" in astray.stderr
    assert "has 1 warning" in check(bare, "--fail-on-warning", status=1).stderr


def test_check_can_fail_on_a_misspelt_field(check):
    clean = json.dumps(deployment("new", "100m", namespace="other"))
    check(clean, "--fail-on-warning")
    check(clean.replace("requests", "reqests"))
    check(clean.replace("requests", "reqests"), "--fail-on-warning", status=1)


def test_check_applies_a_dry_runs_output(check):
    stored = RELEASE.replace("name: web}", "name: web, uid: 1b2c, generation: 2}", 1)
    assert "exceeded quota shop/compute" in check(stored, status=1).stdout


def test_a_custom_resource_with_pods_fails_unless_it_is_allowed(check):
    assert "RayCluster default/ray" in check(f"{FITTING}---\n{RAY}", status=1).stdout
    check(f"{FITTING}---\n{RAY}", "--allow-unknown")
    check(f"{RELEASE}---\n{RAY}", "--allow-unknown", status=1)


def test_displacing_another_workload_fails_only_on_request(check):
    release = json.dumps(deployment("big", "4", 6, "ml", priorityClassName="system-cluster-critical"))
    displaced = json.loads(check(release, "-o", "json").stdout)["displaced"]
    assert sorted(each["name"] for each in displaced) == ["shop/ledger", "shop/web"]
    check(release, "--fail-on-displaced", status=1)


def test_a_release_that_cannot_be_read_gets_its_file_and_line(stowage, tmp_path):
    (tmp_path / "web.yaml").write_text(RELEASE.replace("replicas: 6", "replicas: six"))
    assert "web.yaml:6" in stowage("check", *SHOP, "--release", tmp_path, status=2).stderr
    assert "is empty" in stowage("check", *SHOP, "--release", "-", input="", status=2).stderr


def test_markdown_keeps_names_as_text(check):
    text = check(json.dumps(deployment("a|b<img>[x](https://e.io)@me", "9")), "-o", "markdown", status=1).stdout
    assert text.startswith("### The release stalls")
    assert r"a\|b\<img\>\[x\](https:&#8203;//e.io)@&#8203;me" in text


def test_each_drill_starts_from_the_dump(stowage):
    drills = json.loads(stowage("drill", "outage", *SHOP, "--each", ZONE, "-o", "json", status=1).stdout)["drills"]
    assert [each["nodes"] for each in drills] == [["a1", "a2"], ["b1", "b2"], ["c1", "c2"]]
    assert [[short["running"] for short in each["workloads"]] for each in drills] == [[4], [4], [4]]
    assert [[down["name"] for down in each["downUntilReplaced"]] for each in drills] == [["shop/ledger"], [], []]
    # That ledger is down for a while does not fail a drill.
    assert "DOWN UNTIL REPLACED" in stowage("drill", "outage", *SHOP, "--each", "node").stdout


def test_a_surge_upgrade_counts_its_rounds(stowage):
    result = stowage("drill", "drain", *SHOP, "--nodes", ZONE, "--surge", "4", "-o", "json", status=1)
    [drill] = json.loads(result.stdout)["drills"]
    assert (drill["rounds"], drill["nodesDrained"], drill["workloads"]) == (2, 5, [])
    assert [each["budget"] for each in drill["blocked"]] == ["shop/ledger"]


@pytest.mark.parametrize(
    "flags, message",
    [
        (["outage"], "give one of --nodes"),
        (["outage", "--nodes", "a1", "--surge", "1"], "--surge is for drill drain"),
        (["drain", "--nodes", "a1", "--surge", "0"], "give 1 or more"),
        (["drain", "--nodes", "pool=none"], "no node has labels"),
        (["outage", "--each", ZONE[:-1]], f'did you mean "{ZONE}"'),
        (["flood", "--each", "node"], "outage"),
    ],
)
def test_a_drill_that_is_asked_wrongly_says_what_to_write(stowage, flags, message):
    assert message in stowage("drill", *flags, *SHOP, status=2).stderr


def test_capacity_and_deploy_obey_a_quota(stowage, write):
    flags = *SHOP, "--workload", write(deployment("api", "400m")), "-o", "json"
    capacity = json.loads(stowage("capacity", *flags).stdout)
    assert capacity["total"] == 2 and "shop/compute" in capacity["limitedByAdmission"]
    assert json.loads(stowage("capacity", *flags, "--workload", write(deployment("job", "400m"))).stdout)["sets"] == 1
    stowage("deploy", *flags, "--replicas", "2")
    assert "only 2 of 3 replicas would be admitted" in stowage("deploy", *flags, "--replicas", "3", status=1).stdout


@pytest.mark.parametrize("annotation", ["openshift.io/node-selector", "scheduler.alpha.kubernetes.io/node-selector"])
def test_capacity_obeys_a_namespaces_node_selector(stowage, write, annotation):
    space = {"kind": "Namespace", "metadata": {"name": "ml", "annotations": {annotation: f"{ZONE}=eu-1b"}}}
    flags = *SHOP, "-f", write(space), "--workload", write(deployment("train", "1", namespace="ml")), "-o", "json"
    nodes = json.loads(stowage("capacity", *flags).stdout)["nodes"]
    assert [each["node"] for each in nodes if each["capacity"]] == ["b1", "b2"]


def test_schedule_names_the_command_that_plays_what_it_leaves_out(stowage, write):
    assert "exceeded quota shop/compute" in stowage("schedule", *SHOP, "-f", write(deployment("api", "2"))).stderr
    drained = stowage("schedule", "-f", "examples/cluster.yaml", "--drain", "general-a1").stderr
    assert "budgets such as shop/api; `stowage drill drain`" in drained


def test_schedule_adds_nodes_like_several_and_gives_a_new_node_its_daemons(stowage, write):
    pairs = "--add-nodes", "1", "--like", "a1", "--add-nodes", "2", "--like", "b1"
    assert "on 9 nodes" in stowage("schedule", *SHOP, *pairs).stdout
    agent = deployment("agent", "2") | {"kind": "DaemonSet"}
    agent["metadata"]["uid"] = "stored"
    node = {"kind": "Node", "metadata": {"name": "new"}, "status": {"allocatable": {"cpu": "8", "pods": "9"}}}
    assert "0 placed, 1 unschedulable" in stowage("schedule", "-f", write(agent, node, deployment("api", "7"))).stdout
