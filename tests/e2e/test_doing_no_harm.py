"""The rebalancer when evictions are denied, and when usage is stale or hard to get."""

import json
import ssl
import threading
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, HTTPServer

from harness.objects import node, pod
from harness.proxy import Handler
from harness.rebalancing import BAND, policy_flag, rebalance

APPLY = ("--apply", "--wave-timeout=1s")  # No controller replaces these pods, so a pass that evicts one stops early.


def owned_pod(name, node_name):
    made = pod(name, nodeName=node_name)
    owner = {"apiVersion": "example.com/v1", "kind": "App", "name": name, "uid": name, "controller": True}
    made["metadata"]["ownerReferences"] = [owner]
    return made


def test_evictions_denied_with_any_code_hold_up_no_others_even_under_a_cap(cluster):
    denied = [f"bad-{code}" for code in (401, 403, 404, 409, 429, 500, 503)]
    cluster.api.create(node("old", taints=[{"key": "retiring", "effect": "NoSchedule"}]), node("new"))
    cluster.api.create(*(owned_pod(name, "old") for name in [*denied, "web"]))
    cluster.start_webhook(lambda name: int(name.split("-")[1]), "eviction")
    policy = policy_flag(cluster, "RemovePodsViolatingNodeTaints", {}, "deschedule", maxNoOfPodsToEvictTotal=1)
    applied = rebalance(cluster, policy, *APPLY, status=1)["applied"]
    assert {each["pod"]: each["outcome"] for each in applied} == {
        **{f"default/{name}": "refused" for name in denied},
        "default/web": "evicted",
    }


def test_stale_metrics_evict_nothing(cluster, monkeypatch):
    cluster.api.create(node("hot"), node("idle"), owned_pod("web", "hot"))
    age = timedelta(minutes=10)
    forward = Handler.forward

    def serve_metrics(handler, request, drop_reply):
        if not request.path.startswith("/apis/metrics.k8s.io/"):
            return forward(handler, request, drop_reply)
        when = {"timestamp": (datetime.now(timezone.utc) - age).strftime("%Y-%m-%dT%H:%M:%SZ")}
        items = [{"metadata": {"name": "web", "namespace": "default"}, "containers": [{"usage": {"cpu": "1"}}]}]
        if "/nodes" in request.path:
            items = [{"metadata": {"name": name}, "usage": {"cpu": cpu}} for name, cpu in (("hot", "3"), ("idle", "0"))]
        return handler.answer(200, json.dumps({"kind": "List", "items": [{**each, **when} for each in items]}).encode())

    monkeypatch.setattr(Handler, "forward", serve_metrics)
    kubeconfig = cluster.kubeconfig("rebalancer", server=cluster.start_proxy().url)
    source = {"source": "KubernetesMetrics"}
    args = {**BAND, "metricsUtilization": source}
    policy = policy_flag(cluster, "LowNodeUtilization", args, metricsProviders=[source])
    result = rebalance(cluster, policy, "--apply", kubeconfig=kubeconfig)
    assert result["applied"] == [] and "no recent measured usage" in result["notes"][0]
    age = timedelta()
    applied = rebalance(cluster, policy, "--apply", "--no-verify", kubeconfig=kubeconfig)["applied"]
    assert [each["pod"] for each in applied] == ["default/web"]


@contextmanager
def prometheus_with(certificate):
    class Answer(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            samples = [{"metric": {"instance": "hot"}, "value": [0, "0.9"]}]
            self.wfile.write(json.dumps({"data": {"resultType": "vector", "result": samples}}).encode())

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    with HTTPServer(("127.0.0.1", 0), Answer) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_prometheus_may_have_its_certificate_from_the_clusters_authority(cluster):
    cluster.api.create(node("hot"), node("idle"))
    args = {
        "thresholds": {"MetricResource": 30},
        "targetThresholds": {"MetricResource": 70},
        "metricsUtilization": {"source": "Prometheus", "prometheus": {"query": "load"}},
    }
    with prometheus_with(cluster.api.authority) as url:
        providers = [{"source": "Prometheus", "prometheus": {"url": url}}]
        plan = rebalance(cluster, policy_flag(cluster, "LowNodeUtilization", args, metricsProviders=providers))
    assert "1 node, such as idle" in plan["notes"][0]


def test_pod_lifetime_reads_conditions(cluster):
    cluster.api.create(node("only"), owned_pod("done", "only"), owned_pod("other", "only"))
    conditions = [{"type": "Ready", "status": "False", "reason": "PodCompleted"}]
    cluster.api.call("PATCH", "/api/v1/namespaces/default/pods/done/status", {"status": {"conditions": conditions}})
    policy = policy_flag(cluster, "PodLifeTime", {"conditions": [{"reason": "PodCompleted"}]}, "deschedule")
    assert [each["pod"] for each in rebalance(cluster, policy)["moves"]] == ["default/done"]
    assert [each["pod"] for each in rebalance(cluster, policy, *APPLY, status=1)["applied"]] == ["default/done"]
