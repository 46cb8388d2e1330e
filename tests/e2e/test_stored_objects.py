"""Objects that a real server stores, and that are not what they seem."""

import json

from harness.objects import API_VERSIONS, make, node, pod
from harness.stowage import stowage
from harness.system import wait_for


def test_an_odd_object_gets_a_warning_live_and_in_a_snapshot(cluster):
    cluster.define("Device")
    cluster.api.create(node("n0"), pod("a"), make("Device", "n0", spec={"devices": [{"minor": "first"}]}))
    reader = f"--kubeconfig={cluster.kubeconfig()}"
    dump = stowage("snapshot", reader)
    path = cluster.new_path("snapshot.json")
    path.write_text(dump.stdout)
    for result in (dump, stowage("schedule", reader), stowage("schedule", "-f", path)):
        assert result.returncode == 0, result.stderr
        assert " ".join(result.stderr.split()).count("Device n0: spec.devices[0].minor") == 1


def test_a_numa_policy_is_read_from_the_attributes_of_v1alpha2(cluster, monkeypatch):
    monkeypatch.setitem(API_VERSIONS, "NodeResourceTopology", "topology.node.k8s.io/v1alpha2")
    cluster.define("NodeResourceTopology")
    zones = [{"name": f"node-{i}", "type": "Node", "resources": [{"name": "cpu", "capacity": "2"}]} for i in (0, 1)]
    policy = [{"name": "topologyManagerPolicy", "value": "single-numa-node"}]
    wide = pod("wide", "3")
    resources = wide["spec"]["containers"][0]["resources"]
    resources["limits"] = resources["requests"]
    cluster.api.create(node("n0"), wide, make("NodeResourceTopology", "n0", zones=zones, attributes=policy))
    answer = json.loads(stowage("schedule", f"--kubeconfig={cluster.kubeconfig()}", "-o", "json").stdout)
    assert "NUMA" in answer["unschedulable"][0]["message"]


def test_a_pod_waits_while_its_ephemeral_claim_is_an_earlier_pods(cluster):
    wanted = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claim = make("PersistentVolumeClaim", "db-scratch", spec=wanted)
    owner = {"apiVersion": "v1", "kind": "Pod", "name": "db", "uid": "earlier", "controller": True}
    claim["metadata"]["ownerReferences"] = [owner]
    volume = {"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": wanted}}}
    cluster.api.create(node("n0"), claim, pod("db", volumes=[volume]))
    cluster.run()
    wait_for("the refusal", lambda: "pod is not owner" in str(cluster.api.get("Pod", "db")["status"]))
