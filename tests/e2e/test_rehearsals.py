"""`check` and `drill` on a live cluster and on its snapshot, with templates as a real server stores them."""

import copy
import json

from harness.objects import annotated, node, workload
from harness.rebalancing import is_serving
from harness.stowage import stowage
from harness.system import wait_for

LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"


def main_of(manifest):
    return manifest["spec"]["template"]["spec"]["containers"][0]


def test_a_snapshot_keeps_what_a_rehearsal_needs_and_no_secret(cluster):
    cluster.start_controllers()
    cluster.start_kubelet()
    cluster.start_kube_scheduler()
    web, db = workload("Deployment", "web", 2, "1"), workload("StatefulSet", "db", 1, "1")
    web["spec"]["strategy"] = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
    for each in web, db:
        main_of(each).update(env=[{"name": "KEY", "value": "hunter2"}], readinessProbe={"httpGet": {"port": 80}})
    cluster.api.create(node("n0", "3"), annotated(copy.deepcopy(web), LAST_APPLIED, json.dumps(web)), db)
    wait_for("three ready pods", lambda: sum(map(is_serving, cluster.api.items("Pod"))) == 3)
    cluster.api.create(node("spare", "500m"))

    admin = f"--kubeconfig={cluster.plane.admin_kubeconfig}"
    dump = stowage("snapshot", admin)
    assert dump.returncode == 0 and "hunter2" not in dump.stdout, dump.stderr
    snapshot = cluster.new_path("snapshot.json")
    snapshot.write_text(dump.stdout)

    def answer(*args):
        live, offline = (
            json.loads(stowage(*args, *source, "-o", "json").stdout) for source in ([admin], ["-f", snapshot])
        )
        assert live == offline
        return live

    def check(manifest):
        [verdict] = answer("check", "--release", cluster.write("release.json", manifest))["workloads"]
        return verdict["changes"], verdict["result"], verdict["updated"]

    assert check(web) == ([], "completes", 2)
    assert check(db) == ([], "completes", 1)
    assert check(cluster.api.get("Deployment", "web")) == ([], "completes", 2)
    uncounted = copy.deepcopy(web)
    del uncounted["spec"]["replicas"]
    assert check(uncounted) == (["replicas 2 → 1"], "completes", 1)
    for each in web, db:
        main_of(each)["env"][0]["value"] = "hunter3"
    assert check(web) == (["template"], "stalls", 0)
    assert check(db) == (["template"], "completes", 1)
    [lost] = answer("drill", "outage", "--nodes", "n0")["drills"]
    reasons = {each["name"]: each["reason"] for each in lost["workloads"]}
    assert reasons.keys() == {"default/web", "default/db"} and reasons["default/web"].endswith("cpu")
    assert "stays Terminating" in reasons["default/db"]
    assert cluster.api.get("Deployment", "web")["metadata"]["generation"] == 1
