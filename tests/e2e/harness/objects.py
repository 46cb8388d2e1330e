"""Builders of Kubernetes objects. Extra keyword arguments go into the spec."""

from typing import Any

from .api import API_VERSIONS, CLUSTER_SCOPED, Object, plural

Labels = dict[str, str]


def make(kind: str, name: str, labels: Labels | None = None, **fields: Any) -> Object:
    metadata = {"name": name, "labels": labels or {}}
    return {"apiVersion": API_VERSIONS[kind], "kind": kind, "metadata": metadata, **fields}


def node(name: str, cpu: str = "4", memory: str = "16Gi", labels: Labels | None = None, **spec: Any) -> Object:
    room = {"cpu": cpu, "memory": memory, "pods": "110"}
    status = {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]}
    return make("Node", name, {"kubernetes.io/hostname": name, **(labels or {})}, spec=spec, status=status)


def pod(name: str, cpu: str = "100m", memory: str = "64Mi", labels: Labels | None = None, **spec: Any) -> Object:
    container = {"name": "main", "image": "app", "resources": {"requests": {"cpu": cpu, "memory": memory}}}
    return make("Pod", name, labels, spec={"containers": [container], **spec})


def workload(kind: str, name: str, replicas: int, cpu: str = "100m", memory: str = "64Mi", **pod_spec: Any) -> Object:
    """A Deployment, ReplicaSet or StatefulSet whose pods have the label app=name."""
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": pod(name, cpu, memory, **pod_spec)["spec"]}
    return make(kind, name, spec={"replicas": replicas, "selector": {"matchLabels": labels}, "template": template})


def custom_resource_definition(kind: str) -> Object:
    group, version = API_VERSIONS[kind].split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Cluster" if kind in CLUSTER_SCOPED else "Namespaced",
        "names": {"kind": kind, "plural": plural(kind)},
        "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
    }
    return make("CustomResourceDefinition", f"{plural(kind)}.{group}", spec=spec)


def condition(pod_object: Object, kind: str) -> Object:
    """A pod's condition of this type. Empty if it has none."""
    return next((each for each in pod_object["status"].get("conditions", []) if each["type"] == kind), {})
