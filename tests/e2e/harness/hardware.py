"""Nodes and pods that lead to every annotation that Stowage writes."""

import json

from .api import Object
from .cluster import Cluster
from .objects import annotated, gpu_node, gpu_pod, make, node, pod

DEVICE_INFO = "KubeDevice/DeviceInfo"


def only_on(pool: str, pod_object: Object) -> Object:
    pod_object["spec"] |= {"nodeSelector": {"pool": pool}, "tolerations": [{"key": "pool", "value": pool}]}
    return pod_object


def pinned_pod(name: str, cpu: str) -> Object:
    return only_on("pinned", annotated(pod(name, cpu), "stowage/pin-cpus", "true"))


def sharing_pod(name: str, percent: int) -> Object:
    return only_on("shared", gpu_pod(name, percent))


def linked_pod(name: str, cards: int) -> Object:
    return only_on("linked", gpu_pod(name, cards, "nvidia.com/gpu"))


def add_hardware_nodes(cluster: Cluster) -> None:
    """The nodes "shared", "linked" and "pinned", each a tainted pool of its own."""
    gpu = {"type": "gpu", "health": True, "resources": {"koordinator.sh/gpu-memory": "16Gi"}}
    cards = [{**gpu, "minor": minor, "id": f"GPU-{minor}"} for minor in range(4)]
    links = {f"resource/group/gpugrp0/{i // 2}/gpu/dev{i}/cards": 1 for i in range(4)}
    room = {"cpu": "4", "memory": "8Gi"}
    resources = [{"name": name, "capacity": n, "allocatable": n, "available": n} for name, n in room.items()]
    zones = [{"name": f"node-{i}", "type": "Node", "resources": resources} for i in range(2)]
    for kind in ("Device", "NodeResourceTopology"):
        cluster.define(kind)
    cluster.api.create(make("Device", "shared", spec={"devices": cards}))
    cluster.api.create(make("NodeResourceTopology", "pinned", zones=zones))
    linked = annotated(gpu_node("linked", 4), DEVICE_INFO, json.dumps({"allocatable": links}))
    for each in (gpu_node("shared", 4), linked, node("pinned", "8")):
        pool = each["metadata"]["labels"]["pool"] = each["metadata"]["name"]
        each["spec"]["taints"] = [{"key": "pool", "value": pool, "effect": "NoSchedule"}]
        cluster.api.create(each)
