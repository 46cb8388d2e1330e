"""`stowage run` as a cluster's scheduler, with real controllers."""

import json
import time

from harness.objects import claim, condition, local_volume, make, node, pod, storage_class, workload
from harness.system import wait_for


def message_of(cluster, name):
    return condition(cluster.api.get("Pod", name), "PodScheduled").get("message", "")


def test_a_deployment_rolls_out_and_then_rolls_over(cluster):
    cluster.start_controllers()
    cluster.start_kubelet()
    cluster.api.create(*(node(f"n{i}") for i in range(3)))
    cluster.run().wait_until_working()
    cluster.api.create(workload("Deployment", "web", 6))
    cluster.plane.kubectl("rollout", "status", "deployment/web", "--timeout=60s")
    first = cluster.placements()
    assert sorted(first.values()) == ["n0", "n0", "n1", "n1", "n2", "n2"]

    cluster.plane.kubectl("set", "image", "deployment/web", "main=app:2")
    cluster.plane.kubectl("rollout", "status", "deployment/web", "--timeout=60s")
    assert len(cluster.placements().keys() - first.keys()) == 6
    wait_for("an event for each pod", lambda: len(cluster.events("Scheduled")) == 12)


def test_a_stateful_set_gets_its_local_volumes(cluster):
    cluster.start_controllers()
    cluster.start_kubelet()
    cluster.api.create(*(node(f"n{i}") for i in range(5)), storage_class("kubernetes.io/no-provisioner"))
    cluster.api.create(*(local_volume(f"on-{host}", host) for host in ("n1", "n3", "n4")))
    database = workload("StatefulSet", "db", 4)
    database["spec"] |= {"podManagementPolicy": "Parallel", "volumeClaimTemplates": [claim("data")]}
    cluster.api.create(database)
    cluster.run()

    for name, host in cluster.wait_until_bound(3).items():
        assert cluster.api.get("PersistentVolumeClaim", f"data-{name}")["spec"]["volumeName"] == f"on-{host}"
    (left,) = {f"db-{i}" for i in range(4)} - cluster.placements().keys()
    wait_for("a reason", lambda: "didn't find available persistent volumes" in message_of(cluster, left))
    cluster.api.create(local_volume("on-n0", "n0"))
    assert cluster.wait_until_bound(4)[left] == "n0"


def test_a_pod_waits_for_its_volume_to_be_provisioned_on_the_chosen_node(cluster):
    cluster.start_controllers()
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    cluster.api.create(
        node("n0"), node("n1"), storage_class("disks.example.com"), claim("data"), pod("a", volumes=volumes)
    )
    cluster.run()

    def chosen():
        annotations = cluster.api.get("PersistentVolumeClaim", "data")["metadata"].get("annotations", {})
        return annotations.get("volume.kubernetes.io/selected-node")

    host = wait_for("a selected node", chosen)
    assert cluster.placements() == {}
    volume = local_volume("made", host)
    volume["spec"]["claimRef"] = {"namespace": "default", "name": "data"}
    cluster.api.create(volume)
    assert cluster.wait_until_bound(1) == {"a": host}


def test_a_high_priority_pod_preempts(cluster):
    cluster.api.create(
        node("n0", cpu="2"), make("PriorityClass", "high", value=100), make("PriorityClass", "mid", value=5)
    )
    cluster.api.create(pod("low", "1", nodeName="n0"), pod("mid", "1", nodeName="n0", priorityClassName="mid"))
    cluster.run().wait_until_working()
    cluster.api.create(pod("vip", "1", priorityClassName="high"))

    wait_for("a nomination", lambda: cluster.api.get("Pod", "vip")["status"].get("nominatedNodeName") == "n0")
    (event,) = wait_for("the victim's event", lambda: cluster.events("Preempted"))
    assert (event["regarding"]["name"], event["related"]["name"]) == ("low", "vip")
    victim = cluster.api.get("Pod", "low")
    assert "deletionTimestamp" in victim["metadata"]
    assert condition(victim, "DisruptionTarget")["reason"] == "PreemptionByScheduler"

    cluster.api.create(pod("opportunist", "1"))
    cluster.start_kubelet()
    wait_for("the preemptor's bind", lambda: "vip" in cluster.placements())
    assert cluster.placements().keys() == {"mid", "vip"}


def test_two_profiles_report_under_their_own_names(cluster):
    cluster.api.create(node("n0"), pod("a", schedulerName="red"), pod("b", schedulerName="blue"))
    cluster.api.create(pod("huge", "64", schedulerName="blue"), pod("not-ours"))
    cluster.run(profiles=[{"schedulerName": "red"}, {"schedulerName": "blue"}])
    wait_for("three events", lambda: len(cluster.api.items("Event", namespace="default")) == 3)
    reports = {
        (e["regarding"]["name"], e["reason"], e["reportingController"])
        for e in cluster.api.items("Event", namespace="default")
    }
    assert reports == {("a", "Scheduled", "red"), ("b", "Scheduled", "blue"), ("huge", "FailedScheduling", "blue")}
    assert cluster.placements().keys() == {"a", "b"}


def test_a_pending_pod_says_why_in_one_series_and_is_woken_by_a_node(cluster):
    name = "a" * 229 + ".b" + "c" * 22  # As long as a name can be, with a dot where its event's name is cut.
    cluster.api.create(node("small", cpu="1"), pod(name, "2"))
    cluster.run()
    message = wait_for("a reason", lambda: message_of(cluster, name))
    assert message.startswith("0/1 nodes are available: 1 Insufficient cpu. preemption: 0/1 nodes are available: 1 ")
    assert condition(cluster.api.get("Pod", name), "PodScheduled")["reason"] == "Unschedulable"

    cluster.api.patch("Node", "small", {"metadata": {"labels": {"tried": "again"}}})
    wait_for(
        "a series",
        lambda: [event.get("series", {}).get("count") for event in cluster.events("FailedScheduling")] == [2],
    )
    cluster.api.create(node("large"))
    assert cluster.wait_until_bound(1) == {name: "large"}
    assert condition(cluster.api.get("Pod", name), "PodScheduled")["status"] == "True"


def test_a_gated_pod_waits_for_its_gate(cluster):
    cluster.api.create(node("n0"), pod("gated", schedulingGates=[{"name": "example.com/wait"}]), pod("free"))
    cluster.run()
    assert cluster.wait_until_bound(1).keys() == {"free"}
    cluster.api.patch("Pod", "gated", {"spec": {"schedulingGates": None}})
    assert "gated" in cluster.wait_until_bound(2)


def test_kube_schedulers_own_identity_is_enough(cluster):
    cluster.api.create(node("n0"), pod("a"))
    kubeconfig = cluster.plane.write_kubeconfig(cluster.new_path("kubeconfig"), cluster.plane.kube_scheduler_user())
    flags = [f"--{name}kubeconfig={kubeconfig}" for name in ("", "authentication-", "authorization-")]
    daemon = cluster.run(*flags, "--leader-elect=true", kubeconfig=kubeconfig)
    assert cluster.wait_until_bound(1) == {"a": "n0"}
    wait_for("its event", lambda: cluster.events("Scheduled"))
    assert daemon.fetch("/metrics", cluster.plane.admin_token)[0] == 200
    assert "level=error" not in daemon.log()


def test_binds_keep_to_the_configured_rate(cluster):
    cluster.api.create(node("n0"), *(pod(f"p{i}") for i in range(25)))
    started = time.monotonic()
    cluster.run(clientConnection={"qps": 20, "burst": 5})
    cluster.wait_until_bound(25)
    assert time.monotonic() - started >= (25 - 5) / 20


def test_a_backlog_of_pods_that_cannot_fit_does_not_hold_up_one_that_can(cluster):
    cluster.api.create(node("n0"))
    cluster.api.create_many(pod(f"huge{i}", "64") for i in range(600))
    cluster.run(clientConnection={"qps": 5, "burst": 5}).wait_until_working()  # Two minutes of statuses are due.
    cluster.api.create(pod("small"))
    assert cluster.wait_until_bound(1) == {"small": "n0"}
    wait_for("its event", lambda: cluster.events("Scheduled"))
    assert len(cluster.events("FailedScheduling")) < 300


def test_a_grants_annotations_go_with_the_bind_and_hold_across_a_restart(cluster):
    def ask_for_most_of_a_card(name):
        shared = pod(name)
        shared["spec"]["containers"][0]["resources"]["limits"] = {"koordinator.sh/gpu": "60"}
        cluster.api.create(shared)

    def card_of(name):
        annotations = cluster.api.get("Pod", name)["metadata"]["annotations"]
        return json.loads(annotations["scheduling.koordinator.sh/device-allocated"])["gpu"][0]["minor"]

    room = {"koordinator.sh/gpu-core": "100", "koordinator.sh/gpu-memory-ratio": "100"}
    cards = [{"type": "gpu", "minor": minor, "health": minor != 0, "resources": room} for minor in range(3)]
    host = node("n0")
    host["status"]["allocatable"]["koordinator.sh/gpu"] = "300"
    cluster.define("Device")
    cluster.api.create(host, make("Device", "n0", spec={"devices": cards}))

    for count, name in enumerate("ab", start=1):
        ask_for_most_of_a_card(name)
        daemon = cluster.run()
        cluster.wait_until_bound(count)
        daemon.kill()
    assert {card_of("a"), card_of("b")} == {1, 2}
