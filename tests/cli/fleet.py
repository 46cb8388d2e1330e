"""A small cluster with a cloud's long names, whose every figure can be worked out by hand."""

from typing import Any

Json = dict[str, Any]
ZONES = ["eu-1a", "eu-1b"]


def node_name(pool: str, number: int) -> str:
    return f"ip-10-{0 if pool == 'general' else 1}-100-{number:03}.eu-west-1.compute.internal"


def node(pool: str, number: int, allocatable: Json, price: str) -> Json:
    name = node_name(pool, number)
    labels = {
        "kubernetes.io/hostname": name,
        "eks.amazonaws.com/nodegroup": pool,
        "topology.kubernetes.io/zone": ZONES[number % 2],
        "team": "shared",
    }
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "uid": name, "labels": labels, "annotations": {"stowage/hourly-cost": price}},
        "status": {"allocatable": {"pods": "110", **allocatable}},
    }


def deployment(key: str, requests: Json, hosts: list[str], replicas: int = 0, **spec: Any) -> list[Json]:
    """With its ReplicaSet, and a pod for each host. An empty host makes a Pending pod."""
    namespace, name = key.split("/")
    labels = {"app": name, "pod-template-hash": "5d8f7c6b9"}
    pod_spec = {"containers": [{"name": "main", "image": "app", "resources": {"requests": requests}}], **spec}

    def stored(kind: str, own_name: str, owner: Json | None, **body: Any) -> Json:
        meta: Json = {"namespace": namespace, "name": own_name, "uid": f"{key}/{own_name}", "labels": labels}
        if owner:
            names = {field: owner["metadata"][field] for field in ("name", "uid")}
            meta["ownerReferences"] = [{"apiVersion": "apps/v1", "kind": owner["kind"], "controller": True, **names}]
        return {"apiVersion": "v1" if kind == "Pod" else "apps/v1", "kind": kind, "metadata": meta, **body}

    wanted = {
        "replicas": replicas or len(hosts),
        "selector": {"matchLabels": {"app": name}},
        "template": {"metadata": {"labels": {"app": name}}, "spec": pod_spec},
    }
    top = stored("Deployment", name, None, spec=wanted)
    replica_set = stored("ReplicaSet", f"{name}-5d8f7c6b9", top, spec=wanted)
    running = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
    pods = [
        stored(
            "Pod",
            f"{name}-5d8f7c6b9-{i:05}",
            replica_set,
            spec={**pod_spec, "nodeName": host},
            status=running if host else {"phase": "Pending"},
        )
        for i, host in enumerate(hosts)
    ]
    return [top, replica_set, *pods]


def fleet() -> list[Json]:
    general = [node_name("general", i) for i in range(24)]
    gpu = [node_name("gpu", i) for i in range(2)]
    on_general: Json = {"nodeSelector": {"eks.amazonaws.com/nodegroup": "general"}}
    small = {"cpu": "1", "memory": "1Gi"}
    return [
        *(node("general", i, {"cpu": "4", "memory": "16Gi"}, "0.25") for i in range(24)),
        *(node("gpu", i, {"cpu": "32", "memory": "128Gi", "nvidia.com/gpu": "8"}, "10") for i in range(2)),
        *deployment("shop/web", small, general + general[:12], **on_general),
        *deployment("shop/api", small, general[1:3], replicas=5, **on_general),
        *deployment("payments/fraud", small, general[12:20:2], **on_general),
        *deployment("payments/web", small, [general[21]] * 2, **on_general),
        *deployment("data/hog", {"cpu": "2500m", "memory": "2Gi"}, [general[23]], **on_general),
        *deployment("data/importer", {"cpu": "6"}, ["", ""], **on_general),
        *deployment("data/renderer", small, [""] * 3, nodeSelector={"eks.amazonaws.com/nodegroup": "genral"}),
        *deployment("ml/serve", {**small, "nvidia.com/gpu": "5"}, gpu),
        *deployment("ml/train", {**small, "nvidia.com/gpu": "4"}, [""]),
        {
            "apiVersion": "policy/v1",
            "kind": "PodDisruptionBudget",
            "metadata": {"namespace": "payments", "name": "fraud"},
            "spec": {"minAvailable": 4, "selector": {"matchLabels": {"app": "fraud"}}},
        },
        {
            "apiVersion": "v1",
            "kind": "ResourceQuota",
            "metadata": {"namespace": "shop", "name": "compute"},
            "spec": {"hard": {"requests.cpu": "38"}},
        },
    ]
