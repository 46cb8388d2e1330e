"""`stowage run` with extenders."""

import base64
import ssl
import threading

from harness.certificates import certificate, key_of
from harness.objects import condition, gpu_pod, make, node, pod
from harness.system import wait_for

CARD = "example.com/card"
MANAGED = [{"name": CARD, "ignoredByScheduler": True}]


def complaint(cluster, name):
    found = wait_for(f"a verdict on {name}", lambda: condition(cluster.api.get("Pod", name), "PodScheduled"))
    return found.get("reason"), found.get("message")


def test_it_filters_scores_and_binds_with_whole_nodes_over_mutual_tls(cluster):
    def bind(request):
        binding = {"metadata": {"name": request["PodName"]}, "target": {"name": request["Node"]}}
        cluster.api.call("POST", "/api/v1/namespaces/default/pods/a/binding", binding)
        return {}

    server, client = certificate(cluster.folder, "server", host="cards.example"), certificate(cluster.folder, "client")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=client)
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.load_cert_chain(server, key_of(server))
    extender = cluster.start_extender(
        tls,
        filter=lambda request: {
            "nodes": {"items": [n for n in request["Nodes"]["items"] if n["metadata"]["name"] != "n0"]}
        },
        prioritize=lambda _: [{"Host": "n0", "Score": 10}, {"Host": "n2", "Score": 5}],
        bind=bind,
    )
    trust = {"caData": base64.b64encode(server.read_bytes()).decode(), "serverName": "cards.example"}
    identity = {"certFile": str(client), "keyFile": str(key_of(client))}
    cluster.api.create(node("n0"), node("n1"), node("n2", cpu="1"), pod("a"))
    cluster.run(extenders=[extender.config(weight=1, nodeCacheCapable=False, tlsConfig=trust | identity)])
    assert cluster.wait_until_bound(1) == {"a": "n2"}
    assert "kind" not in extender.requests[0]["Pod"] and extender.requests[2]["PodName"] == "a"
    wait_for("the event", lambda: cluster.events("Scheduled"))


def test_a_faulty_reply_fails_that_pod_and_says_why(cluster):
    replies = {
        "garbled": (b"<html>", "not valid JSON"),
        "huge": (b" " * 20_000_000, "larger than the limit"),
        "stranger": ({"NodeNames": ["n9"]}, '"n9", which it was not offered'),
        "refused": ({"FailedNodes": {"n0": "no card"}}, "0/1 nodes are available: 1 no card. preemption: 0/1"),
        "good": ({"NodeNames": ["n0"]}, ""),
    }
    extender = cluster.start_extender(filter=lambda request: replies[request["Pod"]["metadata"]["name"]][0])
    cluster.api.create(node("n0"), *map(pod, replies))
    cluster.run(extenders=[extender.config()])
    assert cluster.wait_until_bound(1) == {"good": "n0"}
    for name in replies.keys() - {"good"}:
        reason, message = complaint(cluster, name)
        assert reason == ("Unschedulable" if name == "refused" else "SchedulerError") and replies[name][1] in message

    replies["refused"] = replies["good"]
    cluster.api.patch("Node", "n0", {"metadata": {"annotations": {"example.com/cards": "1"}}})
    assert "refused" in cluster.wait_until_bound(2)


def test_a_slow_extender_holds_up_no_other_pod_and_no_node_is_booked_twice(cluster):
    release = threading.Event()
    extender = cluster.start_extender(filter=lambda _: release.wait(60) and {"NodeNames": ["n0"]})
    managed = gpu_pod("managed", 1, CARD, cpu="3")
    cluster.api.create(node("n0"), managed)
    cluster.run(extenders=[extender.config(managedResources=MANAGED, httpTimeout="60s")])
    wait_for("the call", lambda: extender.requests)
    cluster.api.create(pod("plain", "3"))
    cluster.wait_until_bound(1)
    release.set()
    assert "Insufficient cpu" in complaint(cluster, "managed")[1]
    assert cluster.placements() == {"plain": "n0"}


def test_an_extender_that_labels_the_pod_as_it_filters_is_asked_once(cluster):
    def label(_):
        count = str(len(extender.requests))
        cluster.api.patch("Pod", "managed", {"metadata": {"labels": {"example.com/booking": count}}})
        # This pod's bind shows that the scheduler has seen the label.
        cluster.api.create(pod(f"plain-{count}"))
        wait_for("a bind", lambda: f"plain-{count}" in cluster.placements())
        return {"NodeNames": ["n0"]}

    extender = cluster.start_extender(filter=label)
    cluster.api.create(node("n0"), gpu_pod("managed", 1, CARD))
    cluster.run(extenders=[extender.config(managedResources=MANAGED, httpTimeout="60s")])
    assert "managed" in cluster.wait_until_bound(2) and len(extender.requests) == 1


def test_a_bind_with_no_answer_keeps_its_room(cluster):
    release = threading.Event()
    extender = cluster.start_extender(bind=lambda _: release.wait(60) and {})
    cluster.api.create(node("n0"), gpu_pod("managed", 1, CARD, cpu="3"))
    cluster.run(extenders=[extender.config(managedResources=MANAGED, httpTimeout="300ms")])
    assert complaint(cluster, "managed")[0] == "SchedulerError"
    cluster.api.create(pod("plain", "3"))
    assert "Insufficient cpu" in complaint(cluster, "plain")[1]
    release.set()


def test_it_chooses_among_the_victims_that_the_extender_returns(cluster):
    def only_n1(request):
        wrong = request["Pod"]["metadata"]["name"] == "unlucky"
        victims = {"Pods": [{"UID": "nobody"}]} if wrong else request["NodeNameToMetaVictims"]["n1"]
        return {"NodeNameToMetaVictims": {"n1": victims}}

    cluster.api.create(
        node("n0"), node("n1"), make("PriorityClass", "high", value=9), make("PriorityClass", "mid", value=5)
    )
    cluster.api.create(pod("low", "4", nodeName="n0"), pod("mid", "4", nodeName="n1", priorityClassName="mid"))
    cluster.api.create(pod("unlucky", "4", priorityClassName="high"))
    cluster.run(extenders=[cluster.start_extender(preempt=only_n1).config()])
    assert 'has the UID "nobody"' in complaint(cluster, "unlucky")[1]
    cluster.api.create(pod("vip", "4", priorityClassName="high"))
    assert [event["regarding"]["name"] for event in wait_for("a victim", lambda: cluster.events("Preempted"))] == [
        "mid"
    ]
