"""Where the version comes from, and kube-scheduler's flags when they are wrong."""

import json

import pytest


@pytest.mark.parametrize(
    "kubelets, flags, version, warns",
    [
        ([], [], "1.34", False),
        (["", "garbage", "v1.31.9", "v1.32.3-eks-1a2b"], [], "1.32.3", False),
        (["v1.32.3"], ["--kubernetes-version=v1.36.1+k3s1"], "1.36.1", False),
        (["v1.27.0"], [], "1.31", True),
        ([], ["--kubernetes-version=1.40"], "1.37", True),
    ],
)
def test_the_output_names_the_version_that_was_used(stowage, kubelets, flags, version, warns):
    nodes = [
        {"kind": "Node", "metadata": {"name": f"n{i}"}, "status": {"nodeInfo": {"kubeletVersion": text}}}
        for i, text in enumerate([*kubelets, ""])
    ]
    dump = json.dumps({"kind": "List", "items": nodes})
    result = stowage("schedule", "-f", "-", "-o=json", *flags, input=dump)
    assert (json.loads(result.stdout)["kubernetesVersion"], "is taken as" in result.stderr) == (version, warns)
    assert f"Kubernetes {version} (" in stowage("schedule", "-f", "-", *flags, input=dump).stdout


def dump_with(*pod_specs):
    status = {"allocatable": {"cpu": "4", "pods": "9"}, "nodeInfo": {"kubeletVersion": "v1.33.2"}}
    pods = [{"kind": "Pod", "metadata": {"name": "r", "uid": "u"}, "spec": spec} for spec in pod_specs]
    return json.dumps({"kind": "List", "items": [{"kind": "Node", "metadata": {"name": "n"}, "status": status}, *pods]})


def test_requests_that_a_lagging_kubelets_version_leaves_out_bring_a_warning(stowage):
    dump = dump_with({"nodeName": "n", "resources": {"requests": {"cpu": "4"}}, "containers": [{"name": "c"}]})
    assert "default/r uses PodLevelResources" in stowage("schedule", "-f", "-", input=dump).stderr
    for flag in "--kubernetes-version=1.33", *(f"--feature-gates=PodLevelResources={on}" for on in ("true", "false")):
        assert "PodLevelResources" not in stowage("schedule", "-f", "-", flag, input=dump).stderr


@pytest.mark.parametrize("command, flag, status", [("check", "--release", 1), ("capacity", "--workload", 2)])
def test_a_toleration_that_compares_is_refused_without_its_gate(stowage, tmp_path, command, flag, status):
    spec = {"tolerations": [{"key": "sla", "operator": "Gt", "value": "9"}], "containers": [{"name": "c"}]}
    manifest = tmp_path / "pod.json"
    manifest.write_text(json.dumps({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": spec}))
    args = [command, "-f", "-", flag, manifest, "--kubernetes-version=1.35"]
    refused = stowage(*args, input=dump_with(), status=status)
    assert "TaintTolerationComparisonOperators" in refused.stdout + refused.stderr
    stowage(*args, "--feature-gates=TaintTolerationComparisonOperators=true", input=dump_with())


@pytest.mark.parametrize(
    "flags, error",
    [
        ("--kubernetes-version=latest", "is not a version"),
        ("--emulated-version=wardle=1.2", "is not a version"),
        ("--feature-gates=NoSuchGate=true", "has no gate"),
        ("--tls-min-version=1.3", "use VersionTLS12 or VersionTLS13"),
        ("--tls-sni-cert-key=only.crt", "is not CERT,KEY"),
        ("--allow-metric-labels=a=b", "is not METRIC,LABEL=VALUE"),
        ("--kube-api-qps=fast", "is not a number"),
        ("--leader-elect-resource-lock=endpoints", "leases"),
        ("--master=ftp://127.0.0.1", "write a URL"),
        ("--write-config-to=README.md/config", "cannot write"),
        ("--shadow --policy=examples/policy.yaml", "takes no policy"),
    ],
)
def test_a_faulty_flag_of_run_is_named(stowage, flags, error):
    assert error in stowage("run", *flags.split(), status=2).stderr


def test_run_takes_underscores_and_zero_limits_as_kube_scheduler_does(stowage, tmp_path):
    path = tmp_path / "written_config.yaml"
    stowage("run", "--leader_elect=false", "--kube_api_qps", "0", "--kube-api-burst=0", f"--write_config_to={path}")
    written = " ".join(path.read_text().replace('"', "").replace(",", " ").split()) + " "
    assert all(each in written for each in ("leaderElect: false ", "qps: 5 ", "burst: 10 ")), written


def test_a_limit_of_zero_leaves_that_of_the_config(stowage, tmp_path):
    config, path = tmp_path / "config.yaml", tmp_path / "written.yaml"
    config.write_text(
        "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"
        "clientConnection: {qps: 300, burst: 0}\n"
    )
    stowage("run", f"--config={config}", "--kube-api-qps=0", "--kube-api-burst=0", f"--write-config-to={path}")
    written = " ".join(path.read_text().replace('"', "").replace(",", " ").split()) + " "
    assert "qps: 300 " in written and "burst: 100 " in written, written
