"""Stowage under kube-scheduler's name and command line, and with a user's plugins."""

import http.client
import re
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

import pytest

from harness.certificates import certificate, key_of
from harness.objects import condition, make, node, pod
from harness.stowage import BINARY, stowage
from harness.system import program, wait_for


def client_tls(identity=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    if identity:
        context.load_cert_chain(identity, key_of(identity))
    return context


def metrics_status(daemon, identity, **headers):
    connection = http.client.HTTPSConnection("127.0.0.1", daemon.port, context=client_tls(identity), timeout=30)
    connection.request("GET", "/metrics", headers={f"X-Remote-{name}": value for name, value in headers.items()})
    return connection.getresponse().status


def handshake(daemon, name=None, newest=ssl.TLSVersion.TLSv1_3, curve=None):
    """The certificate and the cipher that the server chose."""
    context = client_tls()
    context.maximum_version = newest
    if curve:
        context.set_ecdh_curve(curve)
    with context.wrap_socket(socket.create_connection(("127.0.0.1", daemon.port)), server_hostname=name) as connection:
        return ssl.DER_cert_to_PEM_cert(connection.getpeercert(True)), connection.cipher()[0]


def test_run_has_every_flag_of_kube_scheduler():
    theirs = subprocess.check_output([program("kube-scheduler"), "--help"], text=True)
    flags = set(re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)", theirs, re.M)) - {"--version"}
    assert len(flags) > 50 and flags - set(re.findall(r"--[\w-]+", stowage("run", "--help").stdout)) == set()


def test_under_kube_schedulers_name_it_runs_and_finds_the_version(cluster):
    name = cluster.folder / "kube-scheduler"
    name.symlink_to(BINARY)
    assert subprocess.check_output([name, "--version"], text=True).startswith("stowage ")
    cluster.api.create(node("n0"), pod("a"))
    daemon = cluster.start_daemon(
        f"--kubeconfig={cluster.kubeconfig(server='https://127.0.0.1:1')}",
        f"--master=https://127.0.0.1:{cluster.api.port}",
        *"--leader-elect=true --leader-elect=false --leader-elect-resource-lock=leases --kube-api-qps=20.5".split(),
        *"--profiling=False --vmodule=x=4 --tls-cipher-suites= --disabled-metrics=scheduler_cache_size".split(),
        "--allow-metric-labels=scheduler_pending_pods,queue=active,backoff",
        command=[str(name)],
    )
    assert cluster.wait_until_bound(1) == {"a": "n0"}
    version = cluster.api.call("GET", "/version")["gitVersion"].removeprefix("v")
    assert re.search(f"msg=Starting .*kubernetesVersion={version} .*profiles=default-scheduler", daemon.log())
    assert re.findall(r'has no effect" flag=(\S+)', daemon.log()) == ["--vmodule"]
    text = daemon.fetch("/metrics", cluster.plane.admin_token)[1]
    assert "scheduler_cache_size" not in text
    assert set(re.findall(r'scheduler_pending_pods{queue="(\w+)', text)) == {"active", "backoff", "unexpected"}


def test_the_written_config_is_one_that_kube_scheduler_reads(cluster):
    written, again = cluster.new_path("written.yaml"), cluster.new_path("again.yaml")
    flags = [f"--kubeconfig={cluster.kubeconfig()}", "--preset=packing", "--leader-elect-retry-period=1500ms"]
    assert stowage("run", *flags, f"--write-config-to={written}").returncode == 0
    argv = [program("kube-scheduler"), f"--config={written}", f"--write-config-to={again}", "--secure-port=0"]
    subprocess.run(argv, check=True, capture_output=True)
    assert "retryPeriod: 1.5s" in again.read_text() and "MostAllocated" in again.read_text()


def test_the_tls_flags_choose_the_version_the_suite_and_the_certificate(cluster):
    named, listed = certificate(cluster.folder, "named", host="a.example"), certificate(cluster.folder, "listed")
    daemon = cluster.run(
        f"--cert-dir={cluster.folder}/certs",
        "--tls-cipher-suites=TLS_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305",
        f"--tls-sni-cert-key={named},{key_of(named)}",
        f"--tls-sni-cert-key={listed},{key_of(listed)}:*.example",
    )
    strict = cluster.run("--tls-min-version=VersionTLS13", "--tls-curve-preferences=4588,24")
    daemon.wait_until_working()
    own = (cluster.folder / "certs/kube-scheduler.crt").read_text()
    assert handshake(daemon, newest=ssl.TLSVersion.TLSv1_2) == (own, "ECDHE-RSA-CHACHA20-POLY1305")
    assert [handshake(daemon, name)[0] for name in ("a.example", "b.example")] == [
        named.read_text(),
        listed.read_text(),
    ]
    renewed = certificate(cluster.folder, "named", host="a.example")
    assert handshake(daemon, "a.example")[0] == renewed.read_text()

    strict.wait_until_working()
    assert handshake(strict)[1].startswith("TLS_")
    with pytest.raises(ssl.SSLError):
        handshake(strict, newest=ssl.TLSVersion.TLSv1_2)
    assert handshake(strict, curve="secp384r1") and handshake(daemon, curve="prime256v1")
    with pytest.raises(ssl.SSLError):
        handshake(strict, curve="prime256v1")


def test_a_client_certificate_names_the_caller_of_metrics(cluster):
    def issue(name, subject, issuer):
        return certificate(cluster.folder, name, subject, issuer)

    clients, proxies = certificate(cluster.folder, "clients"), certificate(cluster.folder, "proxies")
    daemon = cluster.run(
        f"--client-ca-file={clients}",
        f"--requestheader-client-ca-file={proxies}",
        "--requestheader-allowed-names=front",
    )
    daemon.wait_until_working()
    monitor, as_monitor = "/CN=prometheus/O=system:monitoring", {"User": "prometheus", "Group": "system:monitoring"}
    assert metrics_status(daemon, issue("allowed", monitor, clients)) == 200
    assert metrics_status(daemon, issue("powerless", "/CN=nobody", clients), **as_monitor) == 403
    assert metrics_status(daemon, issue("untrusted", monitor, None)) == 401
    assert metrics_status(daemon, issue("front", "/CN=front", proxies), **as_monitor) == 200
    assert metrics_status(daemon, issue("unlisted", "/CN=other", proxies), **as_monitor) == 401
    assert daemon.fetch("/livez") == (200, "ok")


def test_the_clusters_own_authority_is_looked_up(cluster):
    own = cluster.plane.write_kubeconfig(cluster.new_path("kubeconfig"), cluster.plane.kube_scheduler_user())
    strictly = "--authentication-tolerate-lookup-failure=false"
    looks, skips = (
        cluster.run(f"--authentication-kubeconfig={own}", flag) for flag in (strictly, "--authentication-skip-lookup")
    )
    forbidden = cluster.run(f"--authentication-kubeconfig={cluster.kubeconfig()}", strictly)
    caller = certificate(cluster.folder, "caller", "/CN=x/O=system:monitoring", cluster.plane.folder / "scheduler.crt")
    looks.wait_until_working()
    skips.wait_until_working()
    assert (metrics_status(looks, caller), metrics_status(skips, caller)) == (200, 401)
    assert forbidden.popen.wait(30) == 3 and "extension-apiserver-authentication-reader" in forbidden.log()


def test_the_message_of_a_pending_pod_is_kube_schedulers(cluster):
    def messages():
        found = [condition(cluster.api.get("Pod", name), "PodScheduled").get("message") for name in names]
        return all(found) and [each.replace("no new claims to deallocate, ", "") for each in found]

    def pending(name, **spec):
        return pod(name, "2", priorityClassName="high", **spec)

    cluster.api.create(make("PriorityClass", "high", value=9), node("small", cpu="1"), node("peers"), node("mixed"))
    cluster.api.create(
        node("tainted", taints=[{"key": "spot", "effect": "NoSchedule"}]), pod("low", "1", nodeName="mixed")
    )
    cluster.api.create(
        *(pod(f"on-{host}", "3", nodeName=host, priorityClassName="high") for host in ("peers", "mixed"))
    )
    cluster.api.create(pending("theirs"), pending("ours", schedulerName="stowage"))
    names = ["theirs", "ours"]
    cluster.start_kube_scheduler()
    cluster.run(profiles=[{"schedulerName": "stowage"}])
    theirs, ours = wait_for("both messages", messages)
    assert ours == theirs and " preemption: 0/4 " in ours


def test_a_users_plugin_runs_live_and_its_exception_fails_one_pod(cluster):
    binary = Path(BINARY).with_name("touchy_scheduler")
    if not shutil.which(binary):
        pytest.skip("it is built with the unit tests")
    cluster.api.create(node("n0", cpu="64"), node("n1"))
    cluster.api.create(pod("a", labels={"throws": "filter"}), pod("b", labels={"throws": "score"}), pod("c"))
    cluster.start_daemon(f"--config={cluster.scheduler_config(cluster.kubeconfig())}", command=[str(binary), "run"])
    assert cluster.wait_until_bound(1) == {"c": "n1"}
    for name, words in {"a": "no filter today", "b": "no score today"}.items():
        found = wait_for("a reason", lambda: condition(cluster.api.get("Pod", name), "PodScheduled"))
        assert found["reason"] == "SchedulerError" and words in found["message"]
