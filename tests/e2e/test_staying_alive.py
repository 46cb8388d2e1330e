"""What lies between Stowage and the API server misbehaves: balancers, gateways, webhooks and credential plugins."""

import json
import socket
import threading
from contextlib import ExitStack

import pytest

from harness.api import ApiError
from harness.objects import condition, make, node, pod
from harness.proxy import Fault
from harness.rebalancing import policy_flag
from harness.stowage import IMPATIENT, stowage
from harness.system import wait_for

ELECTION = {"leaderElect": True, "resourceName": "stowage"}


def lease(cluster, name="stowage"):
    return cluster.api.get("Lease", name, "kube-system")["spec"]


def start_through(relay, cluster, **options):
    """Returns once it has bound the pod "first"."""
    cluster.api.create(node("n0"), pod("first"))
    daemon = cluster.run(kubeconfig=cluster.kubeconfig(server=relay.url), **options)
    cluster.wait_until_bound(1)
    return daemon


def why_pending(cluster, name):
    return condition(cluster.api.get("Pod", name), "PodScheduled")


@pytest.mark.parametrize("frozen", ["writes", "watches"])
def test_a_silent_connection_is_replaced(cluster, frozen):
    balancer = cluster.start_balancer()
    start_through(balancer, cluster, env=IMPATIENT)
    for link in list(balancer.links):
        if link.is_http2 == (frozen == "writes"):
            link.freeze()
    cluster.api.create(pod("second"))
    cluster.wait_until_bound(2)


def test_a_leader_whose_writes_never_get_through_gives_up_its_lease(cluster):
    balancer = cluster.start_balancer()
    balancer.freezes_new = lambda link: link.is_http2
    daemon = cluster.run(kubeconfig=cluster.kubeconfig(server=balancer.url), env=IMPATIENT, leaderElection=ELECTION)
    assert daemon.popen.wait(timeout=60) == 3
    assert "connection for writes" in daemon.log()
    assert not lease(cluster).get("holderIdentity")


def test_a_404_for_pods_empties_nothing_and_ends_the_leadership(cluster):
    proxy = cluster.start_proxy()
    cluster.api.create(pod("holder", cpu="3", nodeName="n0"), pod("waiting", cpu="2"))
    daemon = start_through(proxy, cluster, env=IMPATIENT, leaderElection=ELECTION)
    cluster.wait_until_bound(2)
    proxy.rule = lambda request: Fault.NOT_FOUND if request.path.startswith("/api/v1/pods?") else None
    assert daemon.popen.wait(timeout=60) == 3
    assert "Pod objects could be neither listed nor watched" in daemon.log()
    assert set(cluster.placements()) == {"holder", "first"}

    proxy.rule = lambda request: Fault.NOT_FOUND if "/poddisruptionbudgets?" in request.path else None
    result = stowage("snapshot", f"--kubeconfig={cluster.kubeconfig(server=proxy.url)}")
    assert (result.returncode, result.stdout) == (3, "") and "404" in result.stderr


def test_the_lease_survives_replies_that_are_4_seconds_late(cluster):
    balancer = cluster.start_balancer()
    # The defaults are 15s and 10s. These leave a busy machine more slack, and are still too short for three replies.
    election = {**ELECTION, "leaseDuration": "15s", "renewDeadline": "12s"}
    daemon = start_through(balancer, cluster, leaderElection=election)
    balancer.delay = 4
    renewals = set()
    wait_for("renewals", lambda: renewals.add(lease(cluster)["renewTime"]) or len(renewals) > 4 or not daemon.running())
    assert daemon.running()


def test_binds_denied_with_any_code_say_why_and_hold_no_room(cluster):
    codes = (401, 404, 409, 429, 500, 503, 504)
    cluster.start_webhook(lambda name: int(name.split("-")[1]))
    cluster.api.create(node("n0", cpu="7"), *(pod(f"bad-{code}", cpu="1") for code in codes))
    cluster.run()
    for code in codes:
        wait_for("the reason", lambda code=code: "no quota" in why_pending(cluster, f"bad-{code}").get("message", ""))
    assert why_pending(cluster, "bad-500")["observedGeneration"] == 1
    cluster.api.create(pod("good", cpu="7"))
    assert cluster.wait_until_bound(1) == {"good": "n0"}


def test_failing_binds_of_high_priority_do_not_use_up_the_rate_limit(cluster):
    cluster.start_webhook(lambda _: 403)
    cluster.api.create(node("n0"), node("n1"), make("PriorityClass", "high", value=100))
    cluster.api.create_many(pod(f"bad-{i}", cpu="1m", priorityClassName="high") for i in range(150))
    cluster.api.create(pod("good"))
    cluster.run(clientConnection={"qps": 100, "burst": 10}, podMaxBackoffSeconds=1)
    assert list(cluster.wait_until_bound(1)) == ["good"]


def test_binds_that_hang_in_a_webhook_do_not_hold_up_others(cluster):
    hanging, released = [], threading.Event()
    cluster.start_webhook(lambda name: hanging.append(name) or (released.wait(60) and 500))
    cluster.api.create(node("n0"))
    cluster.api.create_many(pod(f"bad-{i}", cpu="1m") for i in range(80))
    daemon = cluster.run()
    wait_for("the binds to hang", lambda: len(hanging) >= 64)
    cluster.api.create(pod("good"))
    cluster.wait_until_bound(1)
    assert "bad-" not in daemon.log()  # None of them has ended.
    released.set()


@pytest.mark.parametrize("fault", [Fault.ERROR, Fault.DROP_REQUEST])
def test_a_bind_in_doubt_gives_up_its_room_and_can_then_no_longer_land(cluster, fault):
    proxy = cluster.start_proxy()
    proxy.rule = lambda request: fault if request.path.endswith("/bad/binding") else None
    cluster.api.create(node("n0", cpu="1"), pod("bad", cpu="1"))
    cluster.run(kubeconfig=cluster.kubeconfig(server=proxy.url))
    wait_for("the first bind", lambda: proxy.faults)
    cluster.api.create(pod("good", cpu="1"))
    assert cluster.wait_until_bound(1) == {"good": "n0"}
    for late in [request for request in proxy.seen if request.path.endswith("/bad/binding")]:
        with pytest.raises(ApiError, match="409"):
            cluster.api.call("POST", late.path, json.loads(late.body))


def test_a_credential_plugin_that_hangs_stops_neither_binds_nor_the_lease(cluster):
    status = {"token": cluster.token(), "expirationTimestamp": "2001-01-01T00:00:00Z"}
    answer, hangs, hung = cluster.write("answer", {"status": status}), cluster.folder / "hangs", cluster.folder / "hung"
    script = f"if [ -e {hangs} ]; then touch {hung}; exec sleep 60; fi; cat {answer}"
    plugin = {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "sh", "args": ["-c", script]}
    kubeconfig = cluster.plane.write_kubeconfig(cluster.new_path("kubeconfig"), {"exec": plugin})
    daemon = cluster.run(kubeconfig=kubeconfig, leaderElection=ELECTION)
    daemon.wait_until_working()
    hangs.touch()
    wait_for("the plugin to hang", hung.exists)
    renewed = lease(cluster)["renewTime"]
    cluster.api.create(node("n0"), pod("a"))
    wait_for(
        "a bind and a renewal", lambda: cluster.placements() and lease(cluster)["renewTime"] != renewed, timeout=40
    )
    assert daemon.terminate() == 0


def test_an_expired_list_starts_again(cluster):
    cluster.api.create(node("n0"), pod("gone"))
    cluster.api.create_many(pod(f"p{i}", cpu="1m") for i in range(510))
    proxy = cluster.start_proxy()

    def expire(request):
        if "continue=" not in request.path:
            return None
        cluster.api.delete("Pod", "gone")
        return Fault.GONE

    proxy.rule = expire
    kubeconfig = f"--kubeconfig={cluster.kubeconfig(server=proxy.url)}"
    items = json.loads(stowage("snapshot", kubeconfig).stdout)["items"]
    assert sorted(each["metadata"]["name"] for each in items if each["kind"] == "Pod") == sorted(
        f"p{i}" for i in range(510)
    )
    cluster.api.create(pod("gone"))
    result = stowage("schedule", kubeconfig, "-o", "json")
    assert "p509" in result.stdout and "gone" not in result.stdout
    cluster.api.create(pod("gone"))
    cluster.start_daemon(kubeconfig, "--leader-elect=false").wait_for_log("pods=510")
    assert proxy.faults == [Fault.GONE] * 3


def test_probes_answer_on_both_families_and_under_idle_connections(cluster):
    daemon = cluster.run("--bind-address=0.0.0.0")
    daemon.wait_until_working()
    with ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port))) for _ in range(200)]
        for each in idle[:100]:
            each.send(b"\x16")  # The first byte of a handshake.
        assert daemon.fetch("/livez") == (200, "ok")
        idle[99].setblocking(False)
        with pytest.raises(BlockingIOError):  # It has not been hung up on, so the probe did not wait for that.
            idle[99].recv(1)
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this host has no IPv6 loopback")
    assert daemon.fetch("/livez", host="::1") == (200, "ok")


def test_a_scrape_that_waits_for_the_api_server_holds_up_no_other(cluster):
    proxy, released = cluster.start_proxy(), threading.Event()
    daemon = start_through(proxy, cluster)
    proxy.rule = lambda request: None if b"slow" not in request.body or released.wait(60) else None
    slow = threading.Thread(target=daemon.fetch, args=("/metrics", "slow"))
    slow.start()
    wait_for("the review", lambda: any(b"slow" in request.body for request in proxy.seen))
    assert daemon.fetch("/metrics", cluster.plane.admin_token)[0] == 200 and slow.is_alive()
    released.set()
    slow.join()


def test_a_rebalancer_alone_never_takes_the_schedulers_lease(cluster):
    flags = ["--rebalance-only", policy_flag(cluster, "RemoveDuplicates", {}), "--descheduling-interval=5m"]
    theirs = {"leaderElect": False, "resourceName": "packer"}
    config = cluster.scheduler_config("/on/another/host", leaderElection=theirs)
    env = {"KUBECONFIG": str(cluster.kubeconfig("rebalancer"))}
    cluster.start_daemon(*flags, f"--config={config}", env=env).wait_until_working()
    names = {each["metadata"]["name"] for each in cluster.api.items("Lease")}
    assert "stowage-rebalancer" in names and "packer" not in names
    for name in ("packer", "kube-scheduler"):
        result = stowage("run", *flags, f"--config={config}", f"--leader-elect-resource-name={name}", env=env)
        assert result.returncode == 2 and "is a scheduler's" in result.stderr
