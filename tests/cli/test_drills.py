"""What `drill` tells a team: its own workloads, what the event itself costs, and what to do about it."""

import json

import pytest
from fleet import Json, deployment

ZONE = "topology.kubernetes.io/zone"
RUNNING = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}


def node(name: str, cpu: str = "4") -> Json:
    labels = {"kubernetes.io/hostname": name, ZONE: name[0]}
    status = {"allocatable": {"cpu": cpu, "pods": "9"}}
    return {"kind": "Node", "metadata": {"name": name, "labels": labels}, "status": status}


def bare_pod(key: str, host: str) -> Json:
    namespace, name = key.split("/")
    spec = {"nodeName": host, "containers": [{"name": "main"}]}
    return {"kind": "Pod", "metadata": {"namespace": namespace, "name": name}, "spec": spec, "status": RUNNING}


def database(hosts: list[str], zonal: bool = False) -> list[Json]:
    spec = {"containers": [{"name": "main", "resources": {"requests": {"cpu": "3"}}}]}
    labels = {"app": "db"}
    wanted: Json = {"replicas": len(hosts), "selector": {"matchLabels": labels}}
    wanted["template"] = {"metadata": {"labels": labels}, "spec": spec}
    owner = {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "db", "controller": True}
    objects = [{"kind": "StatefulSet", "metadata": {"namespace": "data", "name": "db", "uid": "db"}, "spec": wanted}]
    for i, host in enumerate(hosts):
        pod = bare_pod(f"data/db-{i}", host)
        pod["metadata"] |= {"uid": f"db-{i}", "labels": labels, "ownerReferences": [owner]}
        pod["spec"] |= spec
        objects.append(pod)
        if not zonal:
            continue
        wanted["volumeClaimTemplates"] = [{"metadata": {"name": "disk"}, "spec": {}}]
        pod["spec"]["volumes"] = [{"name": "disk", "persistentVolumeClaim": {"claimName": f"disk-db-{i}"}}]
        bound = {"pv.kubernetes.io/bind-completed": "yes"}
        claim = {"namespace": "data", "name": f"disk-db-{i}", "uid": f"disk-{i}", "annotations": bound}
        terms = [{"matchExpressions": [{"key": ZONE, "operator": "In", "values": [host[0]]}]}]
        volume = {"nodeAffinity": {"required": {"nodeSelectorTerms": terms}}}
        objects += [
            {"kind": "PersistentVolumeClaim", "metadata": claim, "spec": {"volumeName": f"pv-{i}"}},
            {"kind": "PersistentVolume", "metadata": {"name": f"pv-{i}"}, "spec": volume},
        ]
    return objects


@pytest.fixture
def drill(stowage):
    def call(objects, *args, status=1):
        return stowage("drill", *args, "-f", "-", input=json.dumps({"kind": "List", "items": objects}), status=status)

    return call


def only_drill(result):
    [found] = json.loads(result.stdout)["drills"]
    return found


def test_a_namespace_narrows_the_answer_and_the_exit_status(drill):
    web = deployment("shop/web", {"cpu": "1"}, ["a1", "b1"])
    cluster = [node("a1"), node("b1"), *web, bare_pod("ml/notebook", "a1")]
    lose = "outage", "--nodes", "a1"
    assert "every workload in namespace shop recovers" in drill(cluster, *lose, "-n", "shop", status=0).stdout
    found = only_drill(drill(cluster, *lose, "-n", "ml", "-o=json"))
    assert (found["namespace"], [each["name"] for each in found["workloads"]]) == ("ml", ["ml/notebook"])
    drill(cluster, *lose, "-n", "shop", "-A")
    assert 'did you mean "shop"' in drill(cluster, *lose, "-n", "shpo", status=2).stderr

    # The notebook keeps kubectl from evicting anything, which proves nothing about web.
    result = drill(cluster, "drain", "--nodes", "a1", "-n", "shop", "-o=json")
    found = only_drill(result)
    assert (found["blocked"], [each["name"] for each in found["unknown"]]) == ([], ["shop/web"])
    assert "other namespaces block the drain" in result.stderr


def test_a_pod_that_was_pending_before_is_not_lost_to_the_outage(drill):
    cluster = [node("a1"), node("b1"), *deployment("shop/web", {"cpu": "3"}, ["a1", "b1", ""])]
    assert "1 of 3 (was 2)" in drill(cluster, "outage", "--nodes", "a1").stdout
    assert only_drill(drill(cluster, "outage", "--nodes", "a1", "-o=json"))["workloads"][0]["runningBefore"] == 2
    rows = [line.split() for line in drill(cluster, "outage", "--each", "node").stdout.splitlines()]
    assert ["a1", "1", "1", "1"] in rows  # One node, one workload short, one pod missing.


def test_a_database_ranks_before_a_notebook_and_the_figures_cover_both(drill, tmp_path):
    cluster = [node("a1"), node("b1"), node("c1"), bare_pod("ml/notebook", "a1"), *database(["b1", "c1"])]
    text = drill(cluster, "outage", "--each", "node", "--report", tmp_path / "page.html").stdout
    assert [line.split()[2] for line in text.splitlines() if line.startswith("== ")] == ["b1:", "c1:", "a1:"]
    for state in ("down", "short"):
        assert f'"label":"Workloads {state} at worst","value":"1"' in (tmp_path / "page.html").read_text()


def test_a_stateful_set_in_a_lost_zone_gets_a_fix_or_the_reason_for_none(drill):
    def lose_zone(*objects):
        return only_drill(drill([node("a1"), node("b1"), *objects], "outage", "-l", f"{ZONE}=a", "-o=json"))

    [roomy] = lose_zone(node("b2"), *database(["a1", "b1"]))["workloads"]
    assert [fix["kind"] for fix in roomy["fixes"]] == ["out-of-service"]
    [full] = lose_zone(*database(["a1", "b1"]))["workloads"]
    assert "Insufficient cpu" in full["reason"]
    assert any("Add 1 node like b1" in fix["summary"] and "out-of-service" in fix["summary"] for fix in full["fixes"])
    [tied] = lose_zone(node("b2"), *database(["a1", "b1"], zonal=True))["workloads"]
    assert "no node that is left can reach its volume" in tied["reason"] and "fixes" not in tied


def test_the_fix_for_a_bare_pod_names_what_it_hides(drill):
    cluster = [node("a1"), node("b1"), bare_pod("ml/notebook", "a1"), *database(["a1"])]
    spec = {"minAvailable": 1, "selector": {"matchLabels": {"app": "db"}}}
    budget = {"kind": "PodDisruptionBudget", "metadata": {"namespace": "data", "name": "db"}, "spec": spec}
    for more, ending in (([], "Nothing will replace it."), ([budget], "then blocked by data/db-0.")):
        [blocked] = only_drill(drill(cluster + more, "drain", "--nodes", "a1", "-o=json"))["blocked"]
        [fix] = blocked["fixes"]
        assert fix["kind"] == "force" and fix["summary"].endswith(ending)


@pytest.mark.parametrize("flag, named", [("-l", "--selector"), ("--nodes", "--nodes")])
def test_an_error_names_the_flag_that_was_typed(drill, flag, named):
    assert drill([node("a1")], "outage", flag, "pool=none", status=2).stderr.startswith(f"error: {named}:")
