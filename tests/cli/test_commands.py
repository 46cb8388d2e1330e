import gzip
import json
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ["-f", "examples/cluster.yaml", "-f", "examples/release.yaml"]


def test_schedule_gives_the_promised_json(stowage):
    result = json.loads(stowage("schedule", *EXAMPLE, "-o=json").stdout)
    assert [each["preempted"] for each in result["placements"] if "preempted" in each] == [["data/etl-5"]]
    assert [each["pod"] for each in result["unschedulable"]] == ["ml/train-1"]
    assert result["skipped"] == []
    assert set(result["stats"]) == {"loadSeconds", "decideSeconds"}


def test_a_folder_a_gzip_file_and_standard_input_give_one_answer(stowage, tmp_path):
    cluster, release = ((ROOT / "examples" / name).read_text() for name in ("cluster.yaml", "release.yaml"))
    (tmp_path / "dump/shop/web").mkdir(parents=True)
    (tmp_path / "dump/nodes.yaml.gz").write_bytes(gzip.compress(cluster.encode()))
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/RELEASE.YML").write_text(release)
    (tmp_path / "dump/shop/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "dump/shop/web/logs.txt").write_text("{ not an object")
    expected = stowage("explain", *EXAMPLE, "-o", "yaml").stdout
    assert stowage("explain", "-f", tmp_path / "dump", "-o", "yaml").stdout == expected
    assert stowage("explain", "-f", "-", "-o", "yaml", input=cluster + "---\n" + release).stdout == expected


def test_a_stateful_sets_planned_pods_have_their_identity(stowage):
    template = {"metadata": {"labels": {"app": "x"}}, "spec": {"containers": [{"name": "x"}]}}
    workload = {
        "kind": "StatefulSet",
        "metadata": {"name": "x"},
        "spec": {"serviceName": "peers", "template": template},
    }
    pods = stowage("deploy", "-f", "examples/cluster.yaml", "--workload", "-", "-o", "yaml", input=json.dumps(workload))
    for line in ("hostname: x-0", "subdomain: peers", "statefulset.kubernetes.io/pod-name: x-0"):
        assert line in pods.stdout


@pytest.mark.parametrize(
    "flag, body, message",
    [
        ("--config", {"profiles": [{"plugins": {"filter": {"enabled": [{"name": "EBSLimits"}]}}}]}, "NodeVolumeLimits"),
        ("--config", {"profiles": [{"plugins": {"score": {"enabled": [{"name": "NetworkCost"}]}}}]}, "out-of-tree"),
        ("--policy", {"kind": "DeschedulerPolicy", "strategies": {}}, "v1alpha1 format"),
    ],
)
def test_a_config_for_another_version_or_program_is_named_as_such(stowage, flag, body, message):
    config = {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration", **body}
    args = ["rebalance", "-f", "examples/cluster.yaml", "--policy", "examples/policy.yaml", flag, "-"]
    assert message in stowage(*args, input=json.dumps(config), status=2).stderr


def test_a_pipeline_can_fail_on_a_lost_zone(stowage):
    drain = ["schedule", "-f", "examples/cluster.yaml", "--fail-on-unschedulable", "--drain"]
    stowage(*drain, "general-c1")
    stowage(*drain, "pool=gpu", status=1)
    stowage(*drain, "pool=gpu", "--add-nodes", "1", "--like", "gpu-a1")


@pytest.mark.parametrize(
    "args, message",
    [
        (["shedule"], 'did you mean "schedule"?'),
        (["schedule", "--presett", "packing"], 'did you mean "--preset"?'),
        (["schedule", "dump.json"], "a file goes after -f"),
        (["schedule", "-f", "missing.json"], "missing.json: cannot be opened"),
        (["schedule", *EXAMPLE, "-f", "/dev/null"], "is empty"),
        (["schedule", *EXAMPLE, "--seed", "x"], "not a whole number"),
        (["schedule", *EXAMPLE, "--now", "noon"], "is not a time"),
        (["schedule", *EXAMPLE, "--preset", "packng"], 'did you mean "packing"?'),
        (["schedule", *EXAMPLE, "--config", "examples/policy.yaml"], "found DeschedulerPolicy"),
        (["explain", *EXAMPLE, "ml/trian-1"], 'did you mean "ml/train-1"?'),
    ],
)
def test_bad_usage_exits_2_and_says_what_to_write(stowage, args, message):
    result = stowage(*args, status=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_names_cannot_drive_the_terminal(stowage):
    pod = {"kind": "Pod", "metadata": {"name": "a\x1b[2Jb"}, "spec": {"containers": [], "nodeSelecter\x1b": 1}}
    result = stowage("schedule", "-f", "-", input=json.dumps(pod))
    assert "a\\x1b[2Jb" in result.stdout
    assert "\x1b" not in result.stdout + result.stderr


def test_bash_completes_commands_flags_and_choices(stowage, run):
    def complete(*words):
        ask = f"COMP_WORDS=(stowage {shlex.join(words)}); COMP_CWORD={len(words)}; _stowage; echo ${{COMPREPLY[*]}}"
        return run("bash", "-c", stowage("completion", "bash").stdout + ask).stdout.split()

    assert complete("sch") == ["schedule"]
    assert complete("schedule", "--dr") == ["--drain"]
    assert complete("schedule", "--preset", "p") == ["packing"]
    assert complete("schedule", "-o", "") == ["table", "wide", "json", "yaml", "name"]


def test_devices_reach_the_table_the_json_and_the_page(stowage, tmp_path):
    *objects, workload = (ROOT / "examples/claims.yaml").read_text().split("---\n")
    (tmp_path / "cluster.yaml").write_text("---\n".join(objects))
    flags = ["-f", tmp_path / "cluster.yaml", "--workload", "-"]
    table = stowage("capacity", *flags, input=workload).stdout
    assert "fits without that matchAttribute" in " ".join(table.split())
    assert max(map(len, table.splitlines())) <= 120

    page = tmp_path / "page.html"
    plan = json.loads(stowage("deploy", *flags, "--replicas=1", "-o", "json", "--report", page, input=workload).stdout)
    assert [each["device"] for each in plan["nodes"][0]["claims"][0]["ml/train-0-pair"]] == ["gpu-0", "gpu-1"]
    assert '["gpu.nvidia.com","gpu-a","gpu-a","3","0 → 2",""]' in page.read_text()
