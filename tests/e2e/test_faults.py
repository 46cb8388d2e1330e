"""Faults under load. The pods fill the nodes exactly, so room that is lost or given twice shows."""

import itertools
import json
import signal
import threading
import time
from contextlib import suppress

import pytest

from harness.api import ApiError
from harness.objects import node, pod
from harness.proxy import Fault
from harness.system import wait_for

NODES, PODS = 10, 200
SLOW = {"qps": 100, "burst": 10}  # So that a fault falls in the midst of the work.
ELECTION = {
    "leaderElect": True,
    "resourceName": "stowage",
    "leaseDuration": "4s",
    "renewDeadline": "3s",
    "retryPeriod": "300ms",
}


@pytest.fixture
def loaded(cluster):
    cluster.api.create_many(node(f"n{i}", cpu="2") for i in range(NODES))
    cluster.api.create_many(pod(f"p{i}") for i in range(PODS))
    return cluster


def assert_settles(cluster, pods=PODS):
    cluster.wait_until_bound(pods)
    assert cluster.overcommitted_nodes() == []


def wait_until_midway(cluster):
    assert len(cluster.wait_until_bound(20)) < PODS


def run_through(proxy, cluster, **config):
    return cluster.run(kubeconfig=cluster.kubeconfig(server=proxy.url), **config)


def leader_and_standby(cluster):
    leader = cluster.run(leaderElection=ELECTION, clientConnection={"qps": 40, "burst": 10})
    leader.wait_for_log("Leading")
    standby = cluster.run(leaderElection=ELECTION)
    standby.wait_for_log("Standing by")
    wait_until_midway(cluster)
    return leader, standby


def test_kill_and_restart(loaded):
    first = loaded.run(clientConnection=SLOW)
    wait_until_midway(loaded)
    first.kill()
    loaded.run()
    assert_settles(loaded)


def test_leader_failover(loaded):
    leader, standby = leader_and_standby(loaded)
    assert "Leading" not in standby.log()
    leader.kill()
    assert_settles(loaded)
    assert loaded.api.get("Lease", "stowage", "kube-system")["spec"]["leaseTransitions"] == 1


def test_sigterm_finishes_its_writes_and_releases_the_lease(loaded):
    leader = loaded.run(leaderElection=ELECTION, clientConnection=SLOW)
    wait_until_midway(loaded)
    assert leader.terminate() == 0
    assert loaded.api.get("Lease", "stowage", "kube-system")["spec"].get("holderIdentity", "") == ""
    assert len(loaded.events("Scheduled")) == len(loaded.placements())
    loaded.run(leaderElection=ELECTION)
    assert_settles(loaded)


def test_a_leader_paused_past_its_lease_writes_no_more(loaded):
    proxy = loaded.start_proxy()
    leader = run_through(proxy, loaded, leaderElection=ELECTION, clientConnection=SLOW)
    wait_until_midway(loaded)
    leader.popen.send_signal(signal.SIGSTOP)
    loaded.run(leaderElection=ELECTION, clientConnection=SLOW).wait_until_working()
    binds = sum(request.is_bind for request in proxy.seen)
    leader.popen.send_signal(signal.SIGCONT)
    assert leader.popen.wait(timeout=30) == 3
    assert "lost the lease" in leader.log()
    assert_settles(loaded)
    # It may have been paused between checking its lease and sending, which lets out at most one burst.
    assert sum(request.is_bind for request in proxy.seen) - binds <= SLOW["burst"]


def test_it_shares_a_lease_with_kube_scheduler(loaded):
    theirs = loaded.start_kube_scheduler(leaderElection=ELECTION, clientConnection={"qps": 20, "burst": 10})
    wait_until_midway(loaded)
    ours = loaded.run(leaderElection=ELECTION)
    ours.wait_for_log("Standing by")
    theirs.terminate()
    assert_settles(loaded)
    assert "Leading" in ours.log()


def test_an_api_server_restart(loaded):
    daemon = loaded.run(clientConnection=SLOW)
    wait_until_midway(loaded)
    loaded.plane.stop("kube-apiserver")
    loaded.plane.start_api_server()
    loaded.api.create(node("late", cpu="100m"), pod("late"))
    assert_settles(loaded, PODS + 1)
    assert daemon.running()


def test_cut_watches_resume_without_a_list(loaded):
    proxy = loaded.start_proxy()
    run_through(proxy, loaded, clientConnection=SLOW)
    wait_until_midway(loaded)
    for i in range(4):
        proxy.cut_watches()
        loaded.api.create(node(f"late{i}", cpu="100m"), pod(f"late{i}"))
        time.sleep(0.2)
    assert_settles(loaded, PODS + 4)
    assert sum(request.is_pod_watch for request in proxy.seen) > 1
    assert sum(request.path.startswith("/api/v1/pods?limit") for request in proxy.seen) == 1


def test_an_expired_resource_version_loses_no_deletion(loaded):
    proxy = loaded.start_proxy()
    run_through(proxy, loaded, clientConnection=SLOW)
    wait_until_midway(loaded)
    changed, expiries = threading.Event(), [Fault.EXPIRE]
    proxy.rule = lambda request: expiries.pop() if request.is_pod_watch and changed.wait() and expiries else None
    proxy.cut_watches()
    for name in list(loaded.placements())[:10]:
        loaded.api.delete("Pod", name)
        loaded.api.create(pod(f"after-{name}"))
    changed.set()
    assert_settles(loaded)
    assert proxy.faults == [Fault.EXPIRE]


def test_throttling_and_lost_replies(loaded):
    proxy = loaded.start_proxy()
    faults = itertools.cycle([Fault.DROP_REPLY, None, Fault.THROTTLE, None, Fault.DROP_REQUEST, Fault.DROP_REPLY, None])
    proxy.rule = lambda request: next(faults) if request.is_bind else None
    loaded.api.create_many(pod(f"surplus{i}") for i in range(20))  # They would take any room that was let go too soon.
    run_through(proxy, loaded)
    assert_settles(loaded)
    wait_for("an event for each bind", lambda: len(loaded.events("Scheduled")) == PODS)
    assert len(loaded.placements()) == PODS
    assert set(proxy.faults) == {Fault.DROP_REPLY, Fault.THROTTLE, Fault.DROP_REQUEST}


def test_refused_binds_are_rolled_back(loaded):
    proxy = loaded.start_proxy()
    refusals = itertools.chain([Fault.FORBID] * 30, itertools.repeat(None))
    proxy.rule = lambda request: next(refusals) if request.is_bind else None
    run_through(proxy, loaded)
    assert_settles(loaded)
    wait_for(
        "the reason", lambda: any("refused by the test proxy" in e["note"] for e in loaded.events("FailedScheduling"))
    )


def test_pods_deleted_or_made_again_in_mid_bind(loaded):
    proxy = loaded.start_proxy()
    doomed = {f"p{i}": f"p{i}" if i % 2 else f"instead-of-p{i}" for i in range(0, PODS, 9)}

    def replace(request):
        if request.is_bind and (successor := doomed.pop(name := request.path.split("/")[-2], None)):
            loaded.api.delete("Pod", name)
            loaded.api.create(pod(successor))

    proxy.rule = replace
    run_through(proxy, loaded)
    assert_settles(loaded)
    assert not doomed


def test_a_bind_never_lands_on_another_pod_of_the_same_name(cluster):
    cluster.api.create(node("n0", cpu="1"), pod("a"))
    proxy = cluster.start_proxy()
    successors = [pod("a", cpu="2")]

    def replace(request):
        if request.is_bind and successors:
            cluster.api.delete("Pod", "a")
            cluster.api.create(successors.pop())

    proxy.rule = replace
    daemon = run_through(proxy, cluster)
    wait_for("the second pod to be judged", lambda: cluster.events("FailedScheduling"))
    assert daemon.terminate() == 0
    assert cluster.placements() == {}


def test_a_node_deleted_in_mid_bind(loaded):
    proxy = loaded.start_proxy()

    def lose_the_node(request):
        if not request.is_bind or json.loads(request.body)["target"]["name"] != "n3":
            return None
        with suppress(ApiError):
            loaded.api.delete("Node", "n3")
            loaded.api.create(node("spare", cpu="2"))
        return Fault.DROP_REQUEST

    proxy.rule = lose_the_node
    run_through(proxy, loaded)
    assert_settles(loaded)
    assert "n3" not in loaded.placements().values() and proxy.faults
