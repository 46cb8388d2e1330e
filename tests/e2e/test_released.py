"""The promises that only a live cluster can show. Their lists are in tests/cli/released."""

import re

from contract import annotation_fields, broken_promises, fields
from harness.hardware import add_hardware_nodes, linked_pod, pinned_pod, sharing_pod
from harness.objects import make, node, pod, workload
from harness.proxy import Fault
from harness.rebalancing import BAND, crowd, policy_flag, ready_pods, rebalance
from harness.system import wait_for


def metric_facts(text):
    """Each metric with its type and the keys of its labels."""
    types = dict(re.findall(r"^# TYPE (\w+) (\w+)", text, re.M))
    for sample, labels in re.findall(r"^(\w+)(\{.*\})? ", text, re.M):
        name = sample if sample in types else sample.rsplit("_", 1)[0]
        yield f"{name} {types[name]}"
        yield from (f"{name} {types[name]} {key}" for key in re.findall(r'[{,](\w+)="', labels))


def test_no_metric_has_gone_or_lost_a_label(cluster):
    crowd(cluster).kill()
    proxy = cluster.start_proxy()
    vanished = []

    def drop_events_and_skip_a_move(request):
        if "/eviction" in request.path and not vanished:
            vanished.append(request.path.split("/")[-2])
            cluster.api.delete("Pod", vanished[0])
        return Fault.FORBID if "/events" in request.path else None

    proxy.rule = drop_events_and_skip_a_move
    daemon = cluster.run(
        policy_flag(cluster, "LowNodeUtilization", BAND),
        "--descheduling-interval=1s",
        kubeconfig=cluster.kubeconfig("both", server=proxy.url),
        leaderElection={"leaderElect": True, "resourceName": "stowage-both"},
    )
    daemon.wait_until_working()

    def text():
        return daemon.fetch("/metrics", cluster.plane.admin_token)[1]

    wait_for("the moves", lambda: ready_pods(cluster) == {"hot": 2, "idle": 2})
    wait_for("a landing", lambda: re.search(r"^stowage_rebalance_landings_total\S* [1-9]", text(), re.M))
    cluster.api.create(make("PriorityClass", "high", value=10), pod("urgent", "3", priorityClassName="high"))
    wait_for("a preemption", lambda: "urgent" in cluster.placements())
    wait_for("a whole pass", lambda: "descheduler_loop_duration_seconds_count" in text())
    wait_for("a dropped event", lambda: "stowage_events_dropped_total{" in text())
    assert broken_promises("metrics.txt", metric_facts(text())) == []


def test_no_json_field_of_apply_has_gone(cluster):
    scheduler = crowd(cluster)
    cluster.api.create(workload("ReplicaSet", "single", 1, cpu="0"))
    wait_for("the single replica", lambda: sum(ready_pods(cluster).values()) == 5)
    cluster.api.create(node("twin-1", "64", "256Gi"), node("twin-2", "64", "256Gi"))
    everything = policy_flag(cluster, "PodLifeTime", {"maxPodLifeTimeSeconds": 0}, "deschedule")
    flags = [everything, "--apply", "--now=2100-01-01T00:00:00Z"]

    proxy = cluster.start_proxy()
    refusals = [Fault.FORBID]
    proxy.rule = lambda request: refusals.pop() if "/eviction" in request.path and refusals else None
    done = rebalance(cluster, *flags, kubeconfig=cluster.kubeconfig("rebalancer", server=proxy.url))
    scheduler.kill()
    stopped = rebalance(cluster, *flags, "--wave-timeout=1s", status=1)

    assert {each["outcome"] for each in done["applied"]} >= {"landed", "refused"}
    added = [{key: each[key] for key in ("applied", "stopped") if key in each} for each in (done, stopped)]
    assert broken_promises("apply-fields.txt", (field for each in added for field in fields(each))) == []


def test_run_writes_the_released_annotations(cluster):
    add_hardware_nodes(cluster)
    cluster.api.create(sharing_pod("share", 60), linked_pod("link", 2), pinned_pod("pin", "1300m"))
    cluster.run()
    cluster.wait_until_bound(3)
    written = (annotation_fields(each["metadata"]["annotations"]) for each in cluster.api.items("Pod"))
    assert broken_promises("annotations.txt", (field for each in written for field in each)) == []
