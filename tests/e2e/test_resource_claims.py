"""Dynamic resource allocation, under the chart's service account and with the real claim controller."""

import json
import threading
from contextlib import suppress

import pytest

from harness.api import ApiError, path_of
from harness.control_plane import DEVICE_GATES
from harness.objects import HOSTNAME, condition, gpu_pod, make, node, pod, workload
from harness.proxy import Fault
from harness.stowage import stowage
from harness.system import ROOT, wait_for

DRIVER = "gpu.example.com"
ONE_GPU = {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu"}}]}}
FROM_TEMPLATE = [{"name": "gpu", "resourceClaimTemplateName": "one"}]
SHARED = [{"name": "gpu", "resourceClaimName": "shared"}]
ELECTION = {
    "leaderElect": True,
    "resourceName": "stowage",
    "leaseDuration": "8s",
    "renewDeadline": "7s",
    "retryPeriod": "300ms",
}


@pytest.fixture
def gpus(cluster):
    cluster.start_controllers()
    gpu_class = make("DeviceClass", "gpu", spec={"extendedResourceName": "example.com/gpu"})
    cluster.api.create(gpu_class, make("ResourceClaimTemplate", "one", spec={"spec": ONE_GPU}))
    yield cluster
    cluster.close()
    for name in claims(cluster):
        with suppress(ApiError):  # The claim controller has deleted it.
            cluster.api.patch("ResourceClaim", name, {"metadata": {"finalizers": None}})
    for kind in ("ResourceClaimTemplate", "ResourceClaim", "ResourceSlice", "DeviceClass"):
        cluster.api.delete(kind)


def add_node(cluster, name, count, **fields):
    devices = [{"name": f"gpu-{i}", **fields} for i in range(count)]
    pool = {"name": name, "generation": 1, "resourceSliceCount": 1}
    spec = {"driver": DRIVER, "nodeName": name, "pool": pool, "devices": devices}
    cluster.api.create(node(name), make("ResourceSlice", name, spec=spec))


def claims(cluster):
    return {each["metadata"]["name"]: each for each in cluster.api.items("ResourceClaim")}


def results(claim):
    return claim.get("status", {}).get("allocation", {}).get("devices", {}).get("results", [])


def held(cluster):
    """One "pool/device" for each time that a device is given out."""
    return sorted(f"{each['pool']}/{each['device']}" for claim in claims(cluster).values() for each in results(claim))


def users(claim):
    return sorted(each["name"] for each in claim.get("status", {}).get("reservedFor", []))


def wait_for_message(cluster, name, text):
    wait_for(text, lambda: text in condition(cluster.api.get("Pod", name), "PodScheduled").get("message", ""))


def assert_each_pod_has_a_device_of_its_node(cluster, count):
    placements = cluster.wait_until_bound(count)
    assert len(set(held(cluster))) == len(held(cluster)) == count
    reserved = [claim for claim in claims(cluster).values() if users(claim)]
    assert {users(claim)[0]: results(claim)[0]["pool"] for claim in reserved} == placements


def test_replicas_get_devices_and_the_one_left_over_gets_the_first_to_come_free(gpus, tmp_path):
    add_node(gpus, "n0", 2)
    add_node(gpus, "n1", 1)
    proxy = gpus.start_proxy()
    gpus.run(kubeconfig=gpus.kubeconfig(server=proxy.url))
    gpus.api.create(workload("Deployment", "train", 3, resourceClaims=FROM_TEMPLATE))
    assert_each_pod_has_a_device_of_its_node(gpus, 3)
    name, claim = next(iter(claims(gpus).items()))
    writes = [each.path for each in proxy.seen if each.method != "GET" and users(claim)[0] in each.path]
    assert [path.rsplit("/", 1)[1] for path in writes] == [name, "status", "binding"]
    assert claim["metadata"]["finalizers"] == ["resource.kubernetes.io/delete-protection"]

    gpus.api.create(pod("late", resourceClaims=FROM_TEMPLATE))
    wait_for_message(gpus, "late", "2 cannot allocate all claims")
    dump = tmp_path / "snapshot.json"
    dump.write_text(stowage("snapshot", f"--kubeconfig={gpus.plane.admin_kubeconfig}").stdout)
    assert "the node has 2, with 2 allocated" in " ".join(stowage("explain", "late", "-f", dump).stdout.split())

    gpus.api.patch("Deployment", "train", {"spec": {"replicas": 2}})
    gpus.start_kubelet()
    wait_for("the late pod", lambda: "late" in gpus.placements())
    assert_each_pod_has_a_device_of_its_node(gpus, 3)


def test_a_claim_allocated_where_its_pod_cannot_go_is_deallocated_and_then_shared(gpus):
    add_node(gpus, "n0", 1)
    add_node(gpus, "n1", 1)
    gpus.api.create(make("ResourceClaim", "shared", spec=ONE_GPU))
    only_n0 = {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["n0"]}]}]}
    devices = {"results": [{"request": "gpu", "driver": DRIVER, "pool": "n0", "device": "gpu-0"}]}
    allocation = {"devices": devices, "nodeSelector": only_n0}
    gpus.api.patch("ResourceClaim", "shared/status", {"status": {"allocation": allocation}})
    gpus.api.create_many(pod(f"p{i}", nodeSelector={HOSTNAME: "n1"}, resourceClaims=SHARED) for i in range(8))
    gpus.run()
    placements = gpus.wait_until_bound(8)
    assert (held(gpus), users(claims(gpus)["shared"])) == (["n1/gpu-0"], sorted(placements))
    wait_for(
        "the event", lambda: "deallocation of ResourceClaim completed" in json.dumps(gpus.events("FailedScheduling"))
    )


def test_claims_whose_opaque_parameters_are_not_spelt_as_the_server_would(gpus):
    """Python puts spaces in its JSON, which no patch can keep."""
    add_node(gpus, "n0", 2)
    opaque = {"driver": DRIVER, "parameters": {"z": "<1>", "a": 2}}
    spec = {"devices": {**ONE_GPU["devices"], "config": [{"opaque": opaque}]}}
    gpus.api.create(make("ResourceClaim", "own", spec=spec), make("ResourceClaim", "shared", spec=ONE_GPU))
    allocated = gpus.api.get("ResourceClaim", "shared")
    result = {"request": "gpu", "driver": DRIVER, "pool": "n0", "device": "gpu-0"}
    devices = {"results": [result], "config": [{"source": "FromClass", "opaque": opaque}]}
    allocated["status"] = {"allocation": {"devices": devices}}
    gpus.api.call("PUT", path_of("ResourceClaim", "shared/status"), allocated)
    with pytest.raises(ApiError, match="immutable|422"):
        gpus.api.patch("ResourceClaim", "own", {"metadata": {"labels": {"any": "change"}}})
    gpus.api.create(
        pod("p", resourceClaims=SHARED), pod("q", resourceClaims=[{"name": "g", "resourceClaimName": "own"}])
    )
    gpus.run()
    assert_each_pod_has_a_device_of_its_node(gpus, 2)
    assert claims(gpus)["own"]["status"]["allocation"]["devices"]["config"][0]["opaque"] == opaque
    gpus.api.delete("Pod", "q")
    wait_for("the claim controller", lambda: "finalizers" not in claims(gpus)["own"]["metadata"])


def test_a_leader_killed_between_allocation_and_bind(gpus):
    add_node(gpus, "n0", 2)
    add_node(gpus, "n1", 2)
    proxy, killed = gpus.start_proxy(), threading.Event()

    def hold_binds(request):
        return Fault.DROP_REQUEST if request.is_bind and killed.wait(60) else None

    proxy.rule = hold_binds
    leader = gpus.run(kubeconfig=gpus.kubeconfig(server=proxy.url), leaderElection=ELECTION)
    gpus.api.create_many(pod(f"first-{i}", resourceClaims=FROM_TEMPLATE) for i in range(3))
    before = wait_for("three allocations", lambda: found if len(found := held(gpus)) == 3 else None)
    gpus.run(leaderElection=ELECTION).wait_for_log("Standing by")
    leader.kill()
    killed.set()
    assert gpus.placements() == {}
    gpus.api.create(make("PriorityClass", "high", value=100))
    gpus.api.create_many(pod(f"urgent-{i}", priorityClassName="high", resourceClaims=FROM_TEMPLATE) for i in range(3))
    assert_each_pod_has_a_device_of_its_node(gpus, 4)
    assert set(before) < set(held(gpus))
    assert sum(name.startswith("first") for name in gpus.placements()) == 3


@pytest.mark.parametrize("fault", [Fault.DROP_REPLY, Fault.ERROR])
def test_no_device_is_lost_or_given_twice_when_writes_of_allocations_fail(gpus, fault):
    add_node(gpus, "n0", 6)
    proxy = gpus.start_proxy()
    proxy.rule = lambda request: fault if b'"results"' in request.body and len(proxy.faults) < 4 else None
    gpus.run(kubeconfig=gpus.kubeconfig(server=proxy.url))
    gpus.api.create_many(pod(f"p{i}", resourceClaims=FROM_TEMPLATE) for i in range(6))
    assert_each_pod_has_a_device_of_its_node(gpus, 6)
    assert len(proxy.faults) >= 4


def test_a_refused_bind_gives_up_the_reservation_and_keeps_the_allocation(gpus):
    add_node(gpus, "n0", 1)
    proxy = gpus.start_proxy()
    proxy.rule = lambda request: Fault.FORBID if request.is_bind else None
    gpus.api.create(make("ResourceClaim", "shared", spec=ONE_GPU), pod("p", resourceClaims=SHARED))
    gpus.run(kubeconfig=gpus.kubeconfig(server=proxy.url))
    wait_for("the rollback", lambda: proxy.faults and not users(claims(gpus)["shared"]))
    assert held(gpus) == ["n0/gpu-0"]
    proxy.rule = lambda _: None
    assert_each_pod_has_a_device_of_its_node(gpus, 1)


def test_an_extended_resource_gets_a_claim_and_the_bind_waits_for_the_device(gpus):
    add_node(gpus, "n0", 1, bindingConditions=["Attached"], bindingFailureConditions=["Broken"])
    gpus.api.create(gpu_pod("p", 1, "example.com/gpu"))
    gpus.run(f"--feature-gates={DEVICE_GATES}")
    status = wait_for("the claim", lambda: gpus.api.get("Pod", "p")["status"].get("extendedResourceClaimStatus"))
    mapping = {"containerName": "main", "resourceName": "example.com/gpu", "requestName": "container-0-request-1"}
    assert (status["requestMappings"], held(gpus), gpus.placements()) == ([mapping], ["n0/gpu-0"], {})

    attached = {"type": "Attached", "status": "True", "reason": "Up", "lastTransitionTime": "2026-01-01T00:00:00Z"}
    device = {"driver": DRIVER, "pool": "n0", "device": "gpu-0", "conditions": [attached]}
    gpus.api.patch("ResourceClaim", f"{status['resourceClaimName']}/status", {"status": {"devices": [device]}})
    assert_each_pod_has_a_device_of_its_node(gpus, 1)


def test_preempting_for_a_device_takes_one_victim(gpus):
    add_node(gpus, "n0", 2)
    gpus.start_kubelet()
    gpus.run(profiles=[{"pluginConfig": [{"name": "DynamicResources", "args": {"preemptForDevices": True}}]}])
    gpus.api.create_many(pod(f"low-{i}", resourceClaims=FROM_TEMPLATE) for i in range(2))
    gpus.wait_until_bound(2)
    gpus.api.create(make("PriorityClass", "high", value=100))
    gpus.api.create(pod("high", priorityClassName="high", resourceClaims=FROM_TEMPLATE))
    wait_for("the preemptor", lambda: "high" in gpus.placements())
    assert_each_pod_has_a_device_of_its_node(gpus, 2)


def test_pods_say_why_where_claims_are_in_no_version_that_can_be_read(gpus):
    add_node(gpus, "n0", 1)
    proxy = gpus.start_proxy()
    proxy.rule = lambda request: Fault.NOT_FOUND if "/resourceclaims?" in request.path else None
    gpus.api.create(pod("p", resourceClaims=FROM_TEMPLATE), pod("plain"))
    gpus.run(kubeconfig=gpus.kubeconfig(server=proxy.url))
    wait_for_message(gpus, "p", "has resource.k8s.io only in v1, where Stowage cannot read resourceclaims")
    assert gpus.wait_until_bound(1) == {"plain": "n0"}


def test_the_recorded_verdicts_on_selectors_are_the_servers(cluster):
    for line in (ROOT / "tests/cli/selectors.txt").read_text().splitlines():
        recorded, expression = line.split(maxsplit=1)
        probe = make("DeviceClass", "probe", spec={"selectors": [{"cel": {"expression": expression}}]})
        try:
            cluster.api.call("POST", path_of("DeviceClass") + "?dryRun=All", probe)
            assert recorded == "taken", expression
        except ApiError as error:
            assert (recorded, error.status) == ("refused", 422), expression
