"""What the API server and a kubelet make of a release's claims, and devices where a device plugin once was."""

import json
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
    def call(release: list[Json], stored: tuple[Json, ...] = (), status: int = 0) -> str:
        cluster = [make("Namespace", "default", "v1", stored=True), node("a"), node("b"), *DEVICES, *stored]
        (tmp_path / "cluster.json").write_text(listed(cluster))
        result = stowage("check", "-f", tmp_path / "cluster.json", "--release=-", input=listed(release), status=status)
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


def test_a_rule_that_evicts_is_said_not_to_be_judged(check):
    spec = {"deviceSelector": {"driver": "a.io"}, "taint": {"key": "k", "effect": "NoExecute"}}
    assert "those evictions are not judged" in check([make("DeviceTaintRule", "t", spec=spec)])


@pytest.mark.parametrize(("version", "placed"), [("1.34", 0), ("1.36", 1)])
def test_devices_serve_a_node_whose_device_plugin_has_gone(stowage, version, placed):
    objects = [node("a", {"a.io/gpu": "0"}), *DEVICES, user({"limits": {"a.io/gpu": "1"}}, resourceClaims=[])]
    result = stowage("schedule", "-f", "-", "-o", "json", "--kubernetes-version", version, input=listed(objects))
    assert len(json.loads(result.stdout)["placements"]) == placed
