"""`stowage run --shadow` beside the real kube-scheduler. SHADOW_PODS sets the size of the run."""

import json
import os
import random

from harness.objects import HOSTNAME, ZONE, make, node, pod
from harness.system import wait_for

PODS = int(os.environ.get("SHADOW_PODS", 150))
PACKING = [{"pluginConfig": [{"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}]}]


def varied_node(draw, number):
    labels = {ZONE: f"z{number % 3}", "disk": draw.choice(["ssd", "hdd"])}
    taints = [{"key": "spot", "effect": draw.choice(["NoSchedule", "PreferNoSchedule"])}] * (number % 7 == 6)
    return node(f"n{number}", draw.choice(["16", "32", "48"]), draw.choice(["64Gi", "128Gi"]), labels, taints=taints)


def varied_pod(draw, number):
    kind = draw.randrange(8)
    labels = {"app": f"app-{kind}-{draw.randrange(3)}"}
    peers = {"labelSelector": {"matchLabels": labels}}
    spread = {"topologyKey": ZONE, "maxSkew": 1, **peers}
    preferred = "preferredDuringSchedulingIgnoredDuringExecution"
    on_ssd = {"matchExpressions": [{"key": "disk", "operator": "In", "values": ["ssd"]}]}
    rules = [
        {},
        {"nodeSelector": {"disk": "ssd"}},
        {"tolerations": [{"key": "spot", "operator": "Exists"}]},
        {"topologySpreadConstraints": [{**spread, "whenUnsatisfiable": "DoNotSchedule"}]},
        {"topologySpreadConstraints": [{**spread, "whenUnsatisfiable": "ScheduleAnyway"}]},
        {"affinity": {"nodeAffinity": {preferred: [{"weight": 30, "preference": on_ssd}]}}},
        {
            "affinity": {
                "podAntiAffinity": {preferred: [{"weight": 50, "podAffinityTerm": {"topologyKey": HOSTNAME, **peers}}]}
            }
        },
        {"priorityClassName": "high"},
    ][kind]
    return pod(f"p{number}", f"{draw.randrange(50, 900)}m", f"{draw.randrange(64, 3000)}Mi", labels, **rules)


def verdicts_of(shadow):
    return sum(count for name, count in shadow.metrics("").items() if name.startswith("stowage_shadow_binds_total"))


def summary_of(shadow):
    assert shadow.terminate() == 0
    return json.loads(shadow.log().splitlines()[-1])


def test_it_agrees_with_kube_scheduler_and_tells_another_config_apart(cluster):
    draw = random.Random(1)
    cluster.api.create(make("PriorityClass", "high", value=9), *(varied_node(draw, i) for i in range(10 + PODS // 25)))
    flags = ["--shadow", "-o=json", "--leader-elect=true", "--authorization-always-allow-paths=/metrics"]
    same, other = (
        cluster.run(*flags, kubeconfig=cluster.kubeconfig("shadow"), profiles=each) for each in ([], PACKING)
    )
    same.wait_until_working()
    other.wait_until_working()
    scheduler = cluster.start_kube_scheduler(percentageOfNodesToScore=100)
    cluster.api.create(pod("first"))
    cluster.wait_until_bound(1)
    cluster.api.create_many([varied_pod(draw, i) for i in range(PODS)])
    cluster.wait_until_bound(PODS + 1)
    scheduler.kill()

    for shadow in (same, other):
        wait_for("every verdict", lambda: verdicts_of(shadow) == PODS + 1)
        assert "level=error" not in shadow.log()
    alike, unlike = summary_of(same), summary_of(other)
    print(alike, unlike, sep="\n")
    assert (alike["binds"], alike["refused"], alike["unjudged"]) == (PODS + 1, 0, 0)
    assert alike["first"] >= 0.99 * alike["binds"]
    assert unlike["refused"] == 0 and unlike["feasible"] > PODS / 2
    assert max(unlike["differences"], key=lambda each: each["binds"])["plugin"] == "NodeResourcesFit"
    assert (
        cluster.api.items("Lease", namespace="kube-system", query="labelSelector=!apiserver.kubernetes.io/identity")
        == []
    )


def test_it_says_why_it_would_refuse_a_bind(cluster):
    cluster.api.create(node("n0", cpu="1"), pod("a", "2"))
    shadow = cluster.run("--shadow", kubeconfig=cluster.kubeconfig("shadow"))
    shadow.wait_until_working()
    cluster.api.call(
        "POST", "/api/v1/namespaces/default/pods/a/binding", {"metadata": {"name": "a"}, "target": {"name": "n0"}}
    )
    shadow.wait_for_log('verdict=refused plugin=NodeResourcesFit reason="Insufficient cpu"')
    assert shadow.terminate() == 0
    assert "1 bind: 0 ranked first, 0 feasible but not first, 1 refused, 0 not judged." in shadow.log()
