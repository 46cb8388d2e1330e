"""The clusters of race.py, as objects that both an API server and `stowage schedule` accept."""

import json
import random
import subprocess
from pathlib import Path

from gpu_trace import read_machines, read_tasks
from harness.api import Object
from harness.objects import make, node, pod
from measuring import MAKE_DUMP

DRIVER = "gpu.example.com"
PCIE_ROOT = "resource.kubernetes.io/pcieRoot"
# A name, a compute capability and the memory.
GPU_MODELS = [
    ("A100", "8.0.0", "40Gi"),
    ("H100", "9.0.0", "80Gi"),
    ("L4", "8.9.0", "24Gi"),
    ("B200", "10.0.0", "180Gi"),
]
GPU_SELECTORS = [
    f"device.attributes['{DRIVER}'].model in ['L4', 'B200']",
    f"!device.attributes['{DRIVER}'].model.contains('L4')",
    f"device.attributes['{DRIVER}'].capability.isGreaterThan(semver('8.9.0'))",
    f"device.capacity['{DRIVER}'].memory.compareTo(quantity('40Gi')) >= 0",
    f"device.capacity['{DRIVER}'].memory.isGreaterThan(quantity('80G'))",
    f"device.capacity['{DRIVER}'].memory.isLessThan(quantity('100Gi'))",
]


def generated(shape: str, nodes: int, pods: int) -> list[Object]:
    lines = subprocess.check_output([MAKE_DUMP, str(nodes), str(pods), shape])
    return [json.loads(line) for line in lines.splitlines()]


def messy(shape: str, nodes: int) -> list[Object]:
    """The nodes and pods of an `Awkward` benchmark. No other kind bears on pods with rules of their own."""
    objects = [each for each in generated(shape, nodes, 30 * nodes) if each["kind"] in ("Node", "Pod")]
    pods = [each for each in objects if each["kind"] == "Pod"]
    for each in pods:
        del each["metadata"]["ownerReferences"]
        each["spec"]["containers"][0]["image"] = "app"
    return [make("Namespace", name) for name in sorted({each["metadata"]["namespace"] for each in pods})] + objects


def trace(folder: Path) -> list[Object]:
    """Shares of a GPU are rounded up to a whole one, since kube-scheduler knows no others."""
    pods = [task.as_pod(f"pod-{i:05}", whole_cards=True) for i, task in enumerate(read_tasks(folder, "default"))]
    return [machine.as_node() for machine in read_machines(folder, "all_node")] + pods


def selectors(*expressions: str) -> list[Object]:
    return [{"cel": {"expression": each}} for each in expressions]


def eight_gpus(host: str, model: str, capability: str, memory: str) -> Object:
    devices = [
        {
            "name": f"gpu-{i}",
            "attributes": {
                "uuid": {"string": f"{host}-{i}"},
                "model": {"string": model},
                "capability": {"version": capability},
                PCIE_ROOT: {"string": f"pci0000:{i // 2}0"},
            },
            "capacity": {"memory": {"value": memory}},
        }
        for i in range(8)
    ]
    pool = {"name": host, "generation": 1, "resourceSliceCount": 1}
    return make("ResourceSlice", host, spec={"driver": DRIVER, "nodeName": host, "pool": pool, "devices": devices})


def claims(nodes: int) -> list[Object]:
    """Two pods for each node. Half have a selector, and those that claim two GPUs want them under one PCIe root."""
    chance = random.Random(1)
    objects = [make("DeviceClass", "gpu", spec={"selectors": selectors(f"device.driver == '{DRIVER}'")})]
    for i in range(nodes):
        host = f"node-{i:05}"
        objects += [node(host, "96", "768Gi"), eight_gpus(host, *GPU_MODELS[i % len(GPU_MODELS)])]
    for i in range(2 * nodes):
        name, count = f"pod-{i:05}", chance.choice([1, 1, 1, 1, 2, 2, 4])
        wanted = selectors(*chance.sample(GPU_SELECTORS, chance.randrange(2)))
        devices = {
            "requests": [{"name": "gpus", "exactly": {"deviceClassName": "gpu", "count": count, "selectors": wanted}}],
            "constraints": [{"matchAttribute": PCIE_ROOT}] if count == 2 else [],
        }
        objects.append(make("ResourceClaim", name, spec={"devices": devices}))
        objects.append(pod(name, str(4 * count), "2Gi", resourceClaims=[{"name": "gpus", "resourceClaimName": name}]))
    return objects
