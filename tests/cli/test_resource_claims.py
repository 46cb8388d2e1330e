"""What the API server and a kubelet make of a release's claims, and devices where a device plugin once was."""

import json
from pathlib import Path
from typing import Any

import pytest

Json = dict[str, Any]
GPU = {"deviceClassName": "gpu"}


def make(kind: str, name: str, api: str = "resource.k8s.io/v1", stored: bool = False, **fields: Any) -> Json:
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name} | ({"uid": name} if stored else {})} | fields


def node(name: str, more: Json | None = None) -> Json:
    status = {"allocatable": {"cpu": "8", "pods": "9"} | (more or {})}
    return make("Node", name, "v1", status=status | {"conditions": [{"type": "Ready", "status": "True"}]})


def claim(request: Json, name: str = "c", **options: Any) -> Json:
    return make("ResourceClaim", name, spec={"devices": {"requests": [{"name": "r"} | request]}}, **options)


def user(resources: Json | None = None, **spec: Any) -> Json:
    container = {"name": "main", "image": "a", "resources": resources or {"claims": [{"name": "g"}]}}
    pod = {"containers": [container], "resourceClaims": [{"name": "g", "resourceClaimName": "c"}]} | spec
    template = {"metadata": {"labels": {"app": "w"}}, "spec": pod}
    return make("Deployment", "w", "apps/v1", spec={"selector": {"matchLabels": {"app": "w"}}, "template": template})


def listed(objects: list[Json]) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})


POOL = {"name": "a", "generation": 1, "resourceSliceCount": 1}
DEVICES = [
    make("DeviceClass", "gpu", spec={"extendedResourceName": "a.io/gpu"}),
    make("ResourceSlice", "a", spec={"driver": "a.io", "nodeName": "a", "pool": POOL, "devices": [{"name": "d"}]}),
]


@pytest.fixture
def check(stowage, tmp_path):
    def call(release: list[Json], stored: tuple[Json, ...] = (), status: int = 0, flags: str = "") -> str:
        cluster = [make("Namespace", "default", "v1", stored=True), node("a"), node("b"), *DEVICES, *stored]
        (tmp_path / "cluster.json").write_text(listed(cluster))
        args = ["-f", tmp_path / "cluster.json", "--release=-", *flags.split()]
        result = stowage("check", *args, input=listed(release), status=status)
        return " ".join((result.stdout + result.stderr).split())

    return call


def test_each_version_is_taken_in_its_own_form(check):
    assert "The release completes" in check([claim({"exactly": GPU}), user()])
    assert "The release completes" in check([claim(GPU, api="resource.k8s.io/v1beta1"), user()])


@pytest.mark.parametrize(
    ("release", "reason"),
    [
        ([claim(GPU), user()], "go under exactly"),
        ([claim({"exactly": GPU}, api="resource.k8s.io/v1beta1"), user()], "v1beta1 has no exactly"),
        ([claim({"exactly": GPU | {"allocationMode": "All", "count": 1}}), user()], "All takes no count"),
        ([claim({"firstAvailable": [GPU | {"name": "x", "adminAccess": True}]}), user()], "cannot have adminAccess"),
        ([claim({"exactly": GPU | {"adminAccess": True}}), user()], "lacks the label"),
        ([claim({"exactly": GPU}), user({"claims": [{"name": "typo"}]})], "uses the claim typo"),
        ([claim({"exactly": GPU}), user(resourceClaims=[{"name": "g", "resourceClaimName": "c"}] * 2)], "called g"),
    ],
)
def test_what_the_api_server_refuses_fails_the_release(check, release, reason):
    assert reason in check(release, status=1)


def test_a_new_claim_needs_room_in_the_quota(check):
    quota = make("ResourceQuota", "q", "v1", spec={"hard": {"gpu.deviceclass.resource.k8s.io/devices": "1"}})
    release = [claim({"exactly": GPU}), user()]
    assert "The release completes" in check(release, (quota,))
    assert "The release completes" in check(release, (quota, claim({"exactly": GPU}, stored=True)))
    assert "exceeded quota default/q" in check([claim({"exactly": GPU}, "first"), *release], (quota,), status=1)


def test_a_pod_that_names_its_node_must_reach_its_claim(check):
    on_a = {"nodeSelectorTerms": [{"matchFields": [{"key": "metadata.name", "operator": "In", "values": ["a"]}]}]}
    results = [{"request": "r", "driver": "a.io", "pool": "a", "device": "d"}]
    status = {"allocation": {"devices": {"results": results}, "nodeSelector": on_a}}
    allocated = (claim({"exactly": GPU}, stored=True, status=status),)
    assert "The release completes" in check([user(nodeName="a")], allocated)
    assert "are on another node" in check([user(nodeName="b")], allocated, status=1)


def taint_rule(effect: str = "NoExecute", device: str = "d") -> Json:
    spec = {"deviceSelector": {"driver": "a.io", "device": device}, "taint": {"key": "k", "effect": effect}}
    return make("DeviceTaintRule", "t", spec=spec)


def test_a_rule_that_may_evict_a_pod_cannot_be_judged(check):
    running = make("Pod", "p", "v1", stored=True, spec=user(nodeName="a")["spec"]["template"]["spec"])
    results = [{"request": "r", "driver": "a.io", "pool": "a", "device": "d"}]
    status = {"allocation": {"devices": {"results": results}}, "reservedFor": [{"resource": "pods", "name": "p"}]}
    in_use = (running, claim({"exactly": GPU}, stored=True, status=status))
    assert "may evict default/p" in check([taint_rule()], in_use, status=1)
    assert "may evict default/p" in check([taint_rule()], (running,), status=1)
    assert "may evict default/w" in check([taint_rule()], (claim({"exactly": GPU}), user()), status=1)
    check([taint_rule()], (*in_use, taint_rule("NoSchedule")), status=1)

    check([taint_rule()], in_use, flags="--allow-unknown")
    check([taint_rule()])
    check([taint_rule()], (*in_use, taint_rule()))
    check([taint_rule("NoSchedule")], in_use)
    check([taint_rule(device="idle")], in_use)


@pytest.mark.parametrize(("version", "placed"), [("1.34", 0), ("1.36", 1)])
def test_devices_serve_a_node_whose_device_plugin_has_gone(stowage, version, placed):
    objects = [node("a", {"a.io/gpu": "0"}), *DEVICES, user({"limits": {"a.io/gpu": "1"}}, resourceClaims=[])]
    result = stowage("schedule", "-f", "-", "-o", "json", "--kubernetes-version", version, input=listed(objects))
    assert len(json.loads(result.stdout)["placements"]) == placed


def selecting(expression: str) -> Json:
    return {"selectors": [{"cel": {"expression": expression}}]}


def template(request: Json, **options: Any) -> Json:
    return make("ResourceClaimTemplate", "t", spec={"spec": claim(request)["spec"]}, **options)


def test_selectors_are_refused_as_the_api_server_refuses_them(stowage, tmp_path):
    """selectors.txt has kube-apiserver's verdicts, and an end-to-end test holds it to them."""
    rows = [line.split(maxsplit=1) for line in Path(__file__).with_name("selectors.txt").read_text().splitlines()]
    (tmp_path / "cluster.json").write_text(listed([node("a")]))
    release = listed([make("DeviceClass", f"c{i}", spec=selecting(row[1])) for i, row in enumerate(rows)])
    answer = json.loads(
        stowage("check", "-f", tmp_path / "cluster.json", "--release=-", "-o=json", input=release, status=1).stdout
    )
    ours = {each["name"]: verdict for verdict in ("refused", "unjudged") for each in answer[verdict]}
    assert [row for i, row in enumerate(rows) if ours.get(f"c{i}", "taken") not in (row[0], "unjudged")] == []
    assert len(answer["unjudged"]) < len(rows) / 5


@pytest.mark.parametrize(
    "holder",
    [
        lambda selectors: claim({"exactly": GPU | selectors}),
        lambda selectors: template({"firstAvailable": [GPU | {"name": "x"}, GPU | {"name": "y"} | selectors]}),
        lambda selectors: make("DeviceClass", "other", spec=selectors),
    ],
    ids=["claim", "later choice", "class"],
)
def test_a_selector_that_no_pod_reaches_is_judged(check, holder):
    check([holder(selecting("device.driver == 'a'"))])
    assert "selector #0: undefined field 'drivr'" in check([holder(selecting("true || device.drivr"))], status=1)
    beyond_us = holder(selecting("isIP(device.driver)"))
    assert "cannot be judged" in check([beyond_us], status=1)
    check([beyond_us], flags="--allow-unknown")
    check([beyond_us], (beyond_us,))


def test_a_selector_has_the_fields_of_its_gates(check):
    release = [make("DeviceClass", "shared", spec=selecting("device.allowMultipleAllocations"))]
    assert "needs the gate DRAConsumableCapacity" in check(release, status=1)
    check(release, flags="--allow-unknown")
    check(release, flags="--feature-gates=DRAConsumableCapacity=true")


def namespace(admin_access: str | None, **options: Any) -> Json:
    made = make("Namespace", "default", "v1", **options)
    made["metadata"]["labels"] = {"resource.kubernetes.io/admin-access": admin_access} if admin_access else {}
    return made


@pytest.mark.parametrize("holder", [claim, template])
@pytest.mark.parametrize(
    ("stored", "applied", "said"),
    [
        (None, "true", None),
        (None, None, "lacks the label"),
        ("true", "false", "lacks the label"),
        ("true", None, "Namespace default cannot be judged"),
    ],
)
def test_admin_access_goes_by_the_namespace_of_the_release(check, holder, stored, applied, said):
    release = [holder({"exactly": GPU | {"adminAccess": True}}), namespace(applied)]
    assert (said or "") in check(release, (namespace(stored, stored=True),), status=1 if said else 0)


def asker(replicas: int = 1, **spec: Any) -> Json:
    made = user({"limits": {"a.io/gpu": "1"}}, resourceClaims=[], **spec)
    made["spec"]["replicas"] = replicas
    return made


def quota_of(line: str, hard: int) -> Json:
    return make("ResourceQuota", "q", "v1", spec={"hard": {line: str(hard)}})


FOUR_ON_B = make(
    "ResourceSlice",
    "b",
    spec={"driver": "a.io", "nodeName": "b", "pool": POOL | {"name": "b"}, "devices": [{"name": d} for d in "wxyz"]},
)


def test_a_pod_that_names_its_node_gets_an_extended_resource_only_from_a_device_plugin(check):
    assert "only a scheduler allocates the devices that serve a.io/gpu" in check([asker(nodeName="a")], status=1)
    check([asker(nodeName="c")], (node("c", {"a.io/gpu": "1"}),))


@pytest.mark.parametrize("line", ["gpu.deviceclass.resource.k8s.io/devices", "count/resourceclaims.resource.k8s.io"])
def test_the_claim_for_an_extended_resource_needs_room_in_the_quota(check, line):
    check([asker(2)], (FOUR_ON_B, quota_of(line, 2)))
    said = check([asker(4)], (FOUR_ON_B, quota_of(line, 2)), status=1)
    assert "stalls at 2 of 4" in said and "exceeded quota default/q" in said and "from 2 to 4" in said

    running = make("Pod", "p", "v1", spec=asker(nodeName="a")["spec"]["template"]["spec"])
    assert "stalls at 1 of 2" in check([asker(2)], (FOUR_ON_B, quota_of(line, 2), running), status=1)
    plugin = node("c", {"a.io/gpu": "4"})
    plugin["metadata"]["labels"] = {"has": "plugin"}
    check([asker(4, nodeSelector={"has": "plugin"})], (plugin, quota_of(line, 0)))


def test_a_pod_that_goes_gives_back_the_quota_of_its_extended_resources(check):
    stored = (FOUR_ON_B, quota_of("gpu.deviceclass.resource.k8s.io/devices", 2), asker(2))
    changed = asker(2, terminationGracePeriodSeconds=1)
    assert "exceeded quota" in check([changed], stored, status=1)
    changed["spec"]["strategy"] = {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}
    check([changed], stored)


@pytest.mark.parametrize("line", ["requests.a.io/gpu", "requests.deviceclass.resource.kubernetes.io/gpu"])
def test_later_quotas_count_a_device_under_each_of_its_names(check, line):
    pair = [claim({"exactly": GPU | {"count": 2}})]
    check(pair, (quota_of(line, 1),), flags="--kubernetes-version=1.34")
    assert "exceeded quota" in check(pair, (quota_of(line, 1),), status=1, flags="--kubernetes-version=1.36")
    check([asker(2)], (FOUR_ON_B, quota_of(line, 2)), flags="--kubernetes-version=1.36")
    assert "at 2 of 3" in check([asker(3)], (FOUR_ON_B, quota_of(line, 2)), 1, "--kubernetes-version=1.36")
