"""Reads the CSV files of Alibaba's cluster-trace-gpu-v2023, and makes Kubernetes objects of their rows."""

import csv
import sys
from dataclasses import dataclass
from pathlib import Path

from harness.api import Object
from harness.objects import node, pod

MODEL_LABEL = "nvidia.com/gpu.product"
WHOLE_CARD = 1000


@dataclass
class Machine:
    name: str
    millicores: int
    memory_mib: int
    model: str
    cards: list[int]  # The thousandths of each that are free.

    def as_node(self) -> Object:
        labels = {MODEL_LABEL: self.model} if self.cards else {}
        result = node(self.name, f"{self.millicores}m", f"{self.memory_mib}Mi", labels)
        room = result["status"]["allocatable"]
        room["pods"] = "1001"  # The trace sets no limit.
        if self.cards:
            room |= {"nvidia.com/gpu": str(len(self.cards)), "koordinator.sh/gpu": str(100 * len(self.cards))}
        return result


@dataclass(frozen=True)
class Task:
    millicores: int
    memory_mib: int
    cards: int
    share: int  # The thousandths that it takes of each card.
    models: list[str]  # With none, any will do.

    @property
    def demand(self) -> int:
        return self.cards * self.share

    def as_pod(self, name: str, *, whole_cards: bool) -> Object:
        result = pod(name, f"{self.millicores}m", f"{self.memory_mib}Mi")
        if self.cards:
            gpus = (
                {"nvidia.com/gpu": str(self.cards)} if whole_cards else {"koordinator.sh/gpu": str(self.demand // 10)}
            )
            resources = result["spec"]["containers"][0]["resources"]
            resources |= {"requests": resources["requests"] | gpus, "limits": gpus}
        if self.models:
            terms = [{"matchExpressions": [{"key": MODEL_LABEL, "operator": "In", "values": self.models}]}]
            required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
            result["spec"]["affinity"] = {"nodeAffinity": required}
        return result


def read_rows(path: Path, *columns: str) -> list[dict[str, str]]:
    if not path.is_file():
        sys.exit(f"there is no {path}; name the folder that holds the CSV files of cluster-trace-gpu-v2023")
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    if not rows or not all(column in rows[0] for column in columns):
        sys.exit(f"{path} must have rows with the columns {', '.join(columns)}")
    return rows


def read_machines(folder: Path, name: str) -> list[Machine]:
    """`name` is all_node or gpu_node."""
    rows = read_rows(folder / f"openb_node_list_{name}.csv", "sn", "cpu_milli", "memory_mib", "model", "gpu")
    return [
        Machine(row["sn"], int(row["cpu_milli"]), int(row["memory_mib"]), row["model"], [WHOLE_CARD] * int(row["gpu"]))
        for row in rows
    ]


def read_tasks(folder: Path, name: str) -> list[Task]:
    rows = read_rows(folder / f"openb_pod_list_{name}.csv", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli")
    return [
        Task(
            int(row["cpu_milli"]),
            int(row["memory_mib"]),
            int(row["num_gpu"]),
            int(row["gpu_milli"]),
            row["gpu_spec"].split("|") if row.get("gpu_spec") else [],
        )
        for row in rows
    ]
