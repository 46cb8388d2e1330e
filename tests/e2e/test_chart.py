import json
import re
import subprocess

import pytest

from harness.cluster import RELEASES
from harness.control_plane import render_chart
from harness.objects import make, node, pod
from harness.system import ROOT


def may(cluster, role, verb, resource):
    name, _, subresource = resource.partition("/")
    review = {
        "user": f"system:serviceaccount:kube-system:{RELEASES[role][0]}",
        "resourceAttributes": {"verb": verb, "resource": name, "subresource": subresource, "namespace": "default"},
    }
    reply = cluster.api.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": review})
    return reply["status"]["allowed"]


@pytest.mark.parametrize(
    "role, allowed",
    [
        ("scheduler", {"create pods/binding", "delete pods", "patch persistentvolumes"}),
        ("rebalancer", {"create pods/eviction"}),
        ("shadow", set()),
        ("both", {"create pods/binding", "delete pods", "patch persistentvolumes", "create pods/eviction"}),
    ],
)
def test_each_mode_installs_and_may_do_only_its_own_work(cluster, role, allowed):
    cluster.token(role)
    asked = ["create pods/binding", "delete pods", "patch persistentvolumes", "create pods/eviction"]
    asked += ["create pods", "patch pods", "patch nodes", "list secrets", "get secrets", "get configmaps"]
    assert {action for action in asked if may(cluster, role, *action.split())} == allowed


def test_the_pods_meet_the_restricted_security_standard(cluster):
    cluster.token()
    cluster.api.create(make("Namespace", "restricted", {"pod-security.kubernetes.io/enforce": "restricted"}))
    spec = cluster.api.get("Deployment", "stowage", "kube-system")["spec"]["template"]["spec"]
    admitted = cluster.api.call("POST", "/api/v1/namespaces/restricted/pods?dryRun=All", make("Pod", "one", spec=spec))
    assert admitted["spec"]["securityContext"]["runAsNonRoot"]


@pytest.mark.parametrize("setting", ["scheduler.enabled=false", "config.leaderElection.leaderElect=false", "replica=1"])
def test_values_that_cannot_work_are_refused(setting):
    with pytest.raises(subprocess.CalledProcessError):
        render_chart("stowage", setting)


def test_the_values_of_an_older_release_still_render():
    missing = [f"{key}=null" for key in ("scheduler.shadow", "serviceMonitor", "prometheusRule", "dashboard")]
    assert render_chart("stowage", *missing) == render_chart("stowage")


def test_a_tag_that_looks_like_a_number_and_the_extras_reach_the_pod(cluster):
    values = {
        "image": {"tag": 20260101},
        "extraArgs": ["--strict-budgets"],
        "extraEnv": [{"name": "NO_PROXY", "value": "*"}],
        "extraVolumes": [{"name": "tls", "emptyDir": {}}],
        "extraVolumeMounts": [{"name": "tls", "mountPath": "/tls"}],
    }
    chart = render_chart("extras", values=cluster.write("values.yaml", values))
    template = "-o=jsonpath={.spec.template.spec.containers[0]}"
    container = json.loads(cluster.plane.kubectl("create", "--dry-run=server", "-f", "-", template, stdin=chart))
    assert (container["image"], container["args"][-1]) == ("stowage:20260101", "--strict-budgets")
    assert (container["env"], container["volumeMounts"][1:]) == (values["extraEnv"], values["extraVolumeMounts"])


def test_the_alerts_and_the_dashboard_use_metrics_that_exist(cluster):
    settings = [f"{part}.enabled=true" for part in ("serviceMonitor", "prometheusRule", "dashboard")]
    chart = render_chart("stowage", *settings, "serviceMonitor.labels.release=prometheus")
    listed = cluster.plane.kubectl("label", "--local", "-f", "-", "seen=yes", "-o=jsonpath={@}{'\\n'}", stdin=chart)
    objects = {(each["kind"], each["metadata"]["name"]): each for each in map(json.loads, listed.splitlines())}
    monitor, service = objects["ServiceMonitor", "stowage"], objects["Service", "stowage"]
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert monitor["metadata"]["labels"]["release"] == "prometheus"

    alerts = [rule["expr"] for rule in objects["PrometheusRule", "stowage"]["spec"]["groups"][0]["rules"]]
    assert all('{job="stowage", namespace="kube-system"' in each for each in alerts)
    panels = json.loads(objects["ConfigMap", "stowage-dashboard"]["data"]["stowage.json"])["panels"]
    queries = " ".join(alerts + [panel["targets"][0]["expr"] for panel in panels])
    used = set(re.findall(r"(\w+?)(?:_bucket|_sum)?\{job", queries)) - {"up"}
    source = "".join(path.read_text() for path in (ROOT / "src/live").rglob("*.*"))
    assert len(used) > 10 and {name for name in used if f'"{name}"' not in source} == set()


def test_a_rebalancer_alone_names_its_lease_by_flag():
    theirs = ["config.leaderElection.resourceName=packer", "config.leaderElection.retryPeriod=3s"]
    chart = render_chart("stowage-b", *RELEASES["rebalancer"][1], *theirs)
    assert "--leader-elect-resource-name=stowage-b\n" in chart and "--leader-elect-retry-period=3s\n" in chart


@pytest.mark.parametrize("role", RELEASES)
def test_the_deployments_own_arguments_and_files_run(cluster, role):
    release = RELEASES[role][0]
    kubeconfig = cluster.kubeconfig(role)
    for name, text in cluster.api.get("ConfigMap", release, "kube-system")["data"].items():
        (cluster.folder / name).write_text(text)
    (container,) = cluster.api.get("Deployment", release, "kube-system")["spec"]["template"]["spec"]["containers"]
    command, *flags = (arg.replace("/etc/stowage", str(cluster.folder)) for arg in container["args"])
    cluster.api.create(node("n0"), pod("a", schedulerName="stowage"))

    daemon = cluster.start_daemon(*flags, f"--kubeconfig={kubeconfig}")
    daemon.wait_until_working()
    assert command == "run"
    assert [daemon.fetch(container[probe]["httpGet"]["path"])[0] for probe in ("livenessProbe", "readinessProbe")] == [
        200,
        200,
    ]
    if role in ("scheduler", "both"):
        assert cluster.wait_until_bound(1) == {"a": "n0"}
    assert daemon.terminate() == 0
    assert {json.loads(line)["level"] for line in daemon.log().splitlines() if line.startswith("{")} == {"info"}
