"""`snapshot`, offline commands on a live cluster, and the ways to reach one."""

import base64
import json
import sys

import pytest

from harness.objects import node, pod
from harness.stowage import stowage
from harness.system import free_port, wait_for


def placements(*args, **options):
    result = stowage("schedule", "-o", "json", *args, **options)
    assert result.returncode == 0, result.stderr
    return {each["pod"]: each["node"] for each in json.loads(result.stdout)["placements"]}


def kubeconfig_flag(cluster, user, **fields):
    return f"--kubeconfig={cluster.plane.write_kubeconfig(cluster.new_path('kubeconfig'), user, **fields)}"


@pytest.fixture
def small(cluster):
    cluster.api.create(node("n0"), pod("a"))
    return cluster


def test_a_snapshot_gives_the_clusters_own_answer_and_holds_no_secrets(cluster):
    private = pod("private", "3")
    private["metadata"]["annotations"] = {"example.com/note": "hunter2"}
    private["spec"]["containers"][0] |= {"env": [{"name": "KEY", "value": "hunter2"}], "command": ["hunter2"]}
    cluster.api.create(node("n0"), node("n1", cpu="8"), private)
    cluster.api.create_many(pod(f"p{i}", "10m", nodeName="n0") for i in range(520))  # More than one page.
    reader = f"--kubeconfig={cluster.kubeconfig()}"

    for output in ("json", "yaml"):
        dump = stowage("snapshot", reader, "-o", output)
        assert dump.returncode == 0, dump.stderr
        assert "hunter2" not in dump.stdout and dump.stdout.count("nodeName") == 520
        path = cluster.new_path(f"snapshot.{output}")
        path.write_text(dump.stdout)
        assert placements("-f", path) == placements(reader) == {"default/private": "n1"}
        path.write_text(dump.stdout[: dump.stdout.rindex("- apiVersion" if output == "yaml" else ',{"apiVersion')])
        assert "cut off" in stowage("schedule", "-f", path).stderr
    assert "private" not in cluster.placements()


def test_files_can_be_laid_over_the_cluster(small):
    extra = small.write("extra.json", pod("b"))
    found = placements(f"--kubeconfig={small.kubeconfig()}", "--from-cluster", "-f", extra)
    assert found == {"default/a": "n0", "default/b": "n0"}


def test_kinds_that_may_not_be_listed_are_named_in_a_warning(small):
    result = stowage("snapshot", f"--kubeconfig={small.kubeconfig()}")
    assert result.returncode == 0
    assert "may not list" in result.stderr and "Deployment" in result.stderr


def test_the_files_of_KUBECONFIG_are_merged_and_a_context_can_be_chosen(small):
    context = {"name": "other", "context": {"cluster": "test", "user": "test"}}
    first = small.write("first", {"kind": "Config", "current-context": "missing", "contexts": [context]})
    env = {"KUBECONFIG": f"/nonexistent:{first}:{small.kubeconfig()}"}
    assert placements("--context=other", env=env) == {"default/a": "n0"}
    assert 'no context is named "missing"' in stowage("snapshot", env=env).stderr


def test_each_kind_of_credential_works(small):
    token = small.token()
    token_file = small.new_path("token")
    token_file.write_text(token + "\n")
    answer = json.dumps({"kind": "ExecCredential", "status": {"token": token}})
    script = f"import os; assert '127.0.0.1' in os.environ['KUBERNETES_EXEC_INFO']; print({answer!r})"
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": sys.executable, "args": ["-c", script]}
    files = small.plane.kube_scheduler_user()
    inline = {f"{key}-data": base64.b64encode(open(path, "rb").read()).decode() for key, path in files.items()}
    for user in ({"tokenFile": token_file.name}, {"exec": plugin | {"provideClusterInfo": True}}, files, inline):
        assert placements(kubeconfig_flag(small, user)) == {"default/a": "n0"}


def test_a_running_scheduler_picks_up_a_new_token_when_its_old_one_is_refused(small):
    token_file = small.new_path("token")
    token_file.write_text("expired")
    daemon = small.run(
        kubeconfig=small.plane.write_kubeconfig(small.new_path("kubeconfig"), {"tokenFile": str(token_file)})
    )
    daemon.wait_for_log("HTTP 401")
    token_file.write_text(small.token())
    assert wait_for("the bind", small.placements, timeout=30) == {"a": "n0"}


def test_tls_server_name_is_the_name_that_is_verified(small):
    user = {"token": small.token()}
    assert placements(kubeconfig_flag(small, user, tls_server_name="kubernetes.default.svc")) == {"default/a": "n0"}
    assert stowage("snapshot", kubeconfig_flag(small, user, tls_server_name="other.invalid")).returncode == 3


def test_proxy_url_is_used(small):
    tunnel = small.start_tunnel()
    assert placements(kubeconfig_flag(small, {"token": small.token()}, proxy_url=tunnel.url)) == {"default/a": "n0"}
    assert tunnel.tunnels > 0


def test_a_cluster_that_cannot_be_read_gives_status_3_and_no_output(small):
    user = {"token": small.token()}
    cases = {
        "onnect": kubeconfig_flag(small, user, server=f"https://127.0.0.1:{free_port()}"),
        "certificate": kubeconfig_flag(small, user, certificate_authority=f"{small.plane.folder}/scheduler.crt"),
        "cannot list resource": kubeconfig_flag(small, {"token": small.plane.powerless_token}),
        "HTTP 401": kubeconfig_flag(small, {"token": "wrong"}),
        'users "nobody" is forbidden': kubeconfig_flag(small, user | {"as": "nobody"}),
    }
    for cause, flag in cases.items():
        for command in ("snapshot", "schedule"):
            result = stowage(command, flag)
            assert (result.returncode, result.stdout) == (3, "")
            assert cause in result.stderr


def test_no_kubeconfig_is_a_usage_error():
    result = stowage("snapshot")
    assert result.returncode == 2
    assert "--kubeconfig" in result.stderr
