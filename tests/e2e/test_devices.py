"""GPU shares and device groups, written with the bind and read back after a crash."""

import json
from collections import Counter

import pytest

from harness.api import ApiError
from harness.objects import annotated, condition, custom_resource_definition, gpu_node, gpu_pod, make, pod
from harness.system import wait_for

ALLOCATED = "scheduling.koordinator.sh/device-allocated"
DEVICE_INFO = "KubeDevice/DeviceInfo"


def annotation_of(cluster, name, key):
    return json.loads(cluster.api.get("Pod", name)["metadata"]["annotations"][key])


def use_of_cards(cluster):
    used = Counter()
    for each in cluster.api.items("Pod", "fieldSelector=spec.nodeName!="):
        for card in json.loads(each["metadata"]["annotations"][ALLOCATED])["gpu"]:
            used[each["spec"]["nodeName"], card["minor"]] += int(card["resources"]["koordinator.sh/gpu-core"])
    return used


def wait_until_all_are_decided(cluster):
    wait_for("a verdict on every pod", lambda: all(condition(p, "PodScheduled") for p in cluster.api.items("Pod")))


@pytest.fixture
def device_kind(cluster):
    definition = custom_resource_definition("Device")
    cluster.api.create(definition)

    def is_served():
        try:
            return cluster.api.items("Device") == []
        except ApiError:
            return False

    wait_for("the Device kind", is_served)
    yield
    cluster.api.delete("CustomResourceDefinition", definition["metadata"]["name"])
    wait_for("the Device kind to go", lambda: not is_served())


@pytest.mark.parametrize("plugins", [[], [{"name": "GpuPacking"}]], ids=["default", "packing"])
def test_shares_survive_a_crash_with_no_card_overbooked(cluster, plugins):
    profiles = [{"plugins": {"multiPoint": {"enabled": plugins}}}]
    cluster.api.create(*(gpu_node(f"n{i}", 4) for i in range(3)), gpu_pod("whole", 200))
    first = cluster.run(profiles=profiles)
    cluster.wait_until_bound(1)
    cluster.api.create(*(gpu_pod(f"early-{i}", 60) for i in range(10)))
    cluster.wait_until_bound(11)
    first.kill()

    cluster.api.create(*(gpu_pod(f"late-{i}", 45 if i % 3 == 0 else 20) for i in range(36)))
    cluster.api.create(gpu_pod("plain", 1, "nvidia.com/gpu"))
    cluster.run(profiles=profiles)
    wait_until_all_are_decided(cluster)
    assert list(use_of_cards(cluster).values()) == [100] * 12
    assert len(cluster.placements()) == 31


def test_a_waiting_share_takes_a_card_once_the_device_says_it_is_healthy(cluster, device_kind):
    cards = [{"type": "gpu", "minor": minor, "id": f"GPU-{minor}", "health": minor == 3} for minor in (3, 5)]
    cluster.api.create(gpu_node("n", 2), make("Device", "n", spec={"devices": cards}), gpu_pod("first", 70))
    cluster.run()
    cluster.wait_until_bound(1)
    cluster.api.create(gpu_pod("second", 70))
    wait_until_all_are_decided(cluster)
    assert "second" not in cluster.placements()

    cluster.api.patch("Device", "n", {"spec": {"devices": [card | {"health": True} for card in cards]}})
    cluster.wait_until_bound(2)
    ids = [annotation_of(cluster, name, ALLOCATED)["gpu"][0]["id"] for name in ("first", "second")]
    assert ids == ["GPU-3", "GPU-5"]


def test_a_share_preempts_only_on_one_card(cluster):
    cluster.start_kubelet()
    cluster.api.create(gpu_node("n", 2), make("PriorityClass", "high", value=10))
    cluster.api.create(*(gpu_pod(f"low-{i}", 50) for i in range(4)))
    cluster.run()
    cluster.wait_until_bound(4)
    cluster.api.create(gpu_pod("urgent", 80, priorityClassName="high"))
    wait_for("the urgent pod", lambda: "urgent" in cluster.placements())
    assert sorted(use_of_cards(cluster).values()) == [80, 100]


def test_device_groups_survive_a_crash_and_a_malformed_annotation(cluster):
    cards = {f"resource/group/gpugrp0/{i // 2}/gpu/dev{i}/cards": 1 for i in range(4)}
    cluster.api.create(annotated(gpu_node("n", 4), DEVICE_INFO, json.dumps({"allocatable": cards})))
    cluster.api.create(annotated(pod("broken"), DEVICE_INFO, "{"), gpu_pod("one", 1, "nvidia.com/gpu"))
    first = cluster.run()
    cluster.wait_until_bound(1)
    first.wait_for_log("Pod default/broken")
    first.kill()

    cluster.api.create(gpu_pod("pair", 2, "nvidia.com/gpu"), gpu_pod("last", 1, "nvidia.com/gpu"))
    cluster.run()
    assert cluster.wait_until_bound(3).keys() == {"one", "pair", "last"}

    def gpus_of(name):
        chosen = annotation_of(cluster, name, DEVICE_INFO)["runningcontainer"]["main"]["allocatefrom"]
        return sorted(resource.split("/")[-2] for resource in chosen.values())

    assert [gpus_of(name) for name in ("one", "pair", "last")] == [["dev3"], ["dev0", "dev1"], ["dev2"]]
