"""`rebalance --apply` and `run --policy`, with real controllers replacing the pods."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness.cluster import RELEASES
from harness.objects import budget, node, workload
from harness.rebalancing import BAND, crowd, policy_flag, ready_pods, rebalance
from harness.stowage import stowage
from harness.system import wait_for


@pytest.mark.parametrize("kind", ["ReplicaSet", "StatefulSet"])
def test_apply_moves_pods_in_waves_to_where_it_said(cluster, kind):
    crowd(cluster, kind)
    cluster.api.create(budget("web", maxUnavailable=1))
    wait_for(
        "the budget's status", lambda: cluster.api.get("PodDisruptionBudget", "web")["status"]["disruptionsAllowed"]
    )
    policy = policy_flag(cluster, "LowNodeUtilization", BAND)

    assert 'did you mean "default"?' in rebalance(cluster, policy, "--apply", "-n", "defualt", status=2)
    preview = rebalance(cluster, policy, "--apply", "--dry-run")
    assert ready_pods(cluster) == {"hot": 4} and not cluster.events("LowNodeUtilization")

    result = rebalance(cluster, policy, "--apply")
    assert result["moves"] == preview["moves"]
    assert [(each["wave"], each["outcome"], each["landed"]) for each in result["applied"]] == [
        (1, "landed", "idle"),
        (2, "landed", "idle"),
    ]
    assert ready_pods(cluster) == {"hot": 2, "idle": 2}
    assert [event["action"] for event in cluster.events("LowNodeUtilization")] == ["Descheduled"] * 2
    assert rebalance(cluster, policy, "--apply")["applied"] == []


def test_apply_stops_when_a_replacement_does_not_come(cluster):
    crowd(cluster).kill()
    result = rebalance(
        cluster, policy_flag(cluster, "LowNodeUtilization", BAND), "--apply", "--wave-timeout=3s", status=1
    )
    assert "no ready replacement" in result["stopped"]
    assert ready_pods(cluster) == {"hot": 3}


def test_run_steers_replacements_against_a_spreading_profile(cluster):
    cluster.start_controllers()
    cluster.start_kubelet()
    cluster.api.create(node("a"), node("b"), node("c"), workload("ReplicaSet", "web", 6, cpu="500m"))
    policy = policy_flag(cluster, "HighNodeUtilization", {"thresholds": {"cpu": 40}})
    daemon = cluster.run(policy, "--descheduling-interval=1s", kubeconfig=cluster.kubeconfig("both"))
    wait_for("one node with every pod", lambda: list(ready_pods(cluster).values()) == [6])
    metrics = daemon.metrics(cluster.plane.admin_token)
    assert sum(value for name, value in metrics.items() if name.startswith("descheduler_pods_evicted_total")) == 4
    assert metrics['stowage_rebalance_misses_total{strategy="HighNodeUtilization"}'] == 0


@pytest.fixture
def prometheus():
    """Its URL. It answers only to the token "sesame"."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            samples = [
                {"metric": {"instance": name}, "value": [0, load]} for name, load in (("hot", "0.9"), ("idle", "0.1"))
            ]
            allowed = self.headers["Authorization"] == "Bearer sesame" and self.path == "/api/v1/query?query=load"
            self.send_response(200 if allowed else 403)
            self.end_headers()
            self.wfile.write(json.dumps({"data": {"resultType": "vector", "result": samples}}).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_rebalancer_alone_makes_one_pass_by_prometheus(cluster, prometheus):
    crowd(cluster)
    secret = {"metadata": {"name": "prometheus"}, "data": {"prometheusAuthToken": base64.b64encode(b"sesame").decode()}}
    cluster.api.call("POST", "/api/v1/namespaces/default/secrets", secret)
    token = {"secretReference": {"namespace": "default", "name": "prometheus"}}
    args = {
        "thresholds": {"MetricResource": 30},
        "targetThresholds": {"MetricResource": 70},
        "metricsUtilization": {"source": "Prometheus", "prometheus": {"query": "load"}},
    }
    providers = [{"source": "Prometheus", "prometheus": {"url": prometheus, "authToken": token}}]
    policy = policy_flag(cluster, "LowNodeUtilization", args, metricsProviders=providers)
    assert "cannot read the Secret default/prometheus" in rebalance(cluster, policy, status=3)

    provider = "rebalancer.policy.metricsProviders[0]"
    settings = [
        f"{provider}.prometheus.authToken.secretReference.{key}={value}"
        for key, value in token["secretReference"].items()
    ]
    user = {"token": cluster.plane.chart_token("stowage-prometheus", *RELEASES["rebalancer"][1], *settings)}
    kubeconfig = cluster.plane.write_kubeconfig(cluster.new_path("kubeconfig"), user)
    result = stowage("run", "--rebalance-only", "--secure-port=0", policy, f"--kubeconfig={kubeconfig}")
    assert result.returncode == 0, result.stderr
    assert ready_pods(cluster) == {"hot": 3, "idle": 1}
    cluster.api.call("DELETE", "/api/v1/namespaces/default/secrets/prometheus")


def test_a_rebalancer_alone_has_its_own_lease_and_leaves_kube_schedulers_alone(cluster):
    crowd(cluster).kill()
    cluster.start_kube_scheduler(leaderElection={"leaderElect": True})

    def holders():
        leases = cluster.api.items("Lease", namespace="kube-system")
        return {each["metadata"]["name"]: each["spec"].get("holderIdentity") for each in leases}

    theirs = wait_for("kube-scheduler's lease", lambda: holders().get("kube-scheduler"))
    # This release may hold only the Lease of its own name, stowage-rebalancer.
    flags = ["--rebalance-only", "--descheduling-interval=1s", f"--kubeconfig={cluster.kubeconfig('rebalancer')}"]
    flags.append(policy_flag(cluster, "LowNodeUtilization", BAND))
    leader = cluster.start_daemon(*flags)
    leader.wait_for_log("Leading")
    standby = cluster.start_daemon(*flags)
    standby.wait_for_log("Standing by")
    wait_for("the moves", lambda: ready_pods(cluster) == {"hot": 2, "idle": 2})
    first = holders()["stowage-rebalancer"]

    assert leader.terminate() == 0
    standby.wait_for_log("Leading")
    assert holders()["stowage-rebalancer"] not in (first, theirs, "", None)
    assert holders()["kube-scheduler"] == theirs
