"""Builders of Kubernetes objects. Extra keyword arguments go into the spec."""

from typing import Any

from .api import API_VERSIONS, CLUSTER_SCOPED, Object, plural

Labels = dict[str, str]
HOSTNAME, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"


def make(kind: str, name: str, labels: Labels | None = None, **fields: Any) -> Object:
    metadata = {"name": name, "labels": labels or {}}
    return {"apiVersion": API_VERSIONS[kind], "kind": kind, "metadata": metadata, **fields}


def node(name: str, cpu: str = "4", memory: str = "16Gi", labels: Labels | None = None, **spec: Any) -> Object:
    room = {"cpu": cpu, "memory": memory, "pods": "110"}
    status = {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]}
    return make("Node", name, {HOSTNAME: name, **(labels or {})}, spec=spec, status=status)


def pod(name: str, cpu: str = "100m", memory: str = "64Mi", labels: Labels | None = None, **spec: Any) -> Object:
    container = {"name": "main", "image": "app", "resources": {"requests": {"cpu": cpu, "memory": memory}}}
    return make("Pod", name, labels, spec={"containers": [container], **spec})


def workload(kind: str, name: str, replicas: int, cpu: str = "100m", memory: str = "64Mi", **pod_spec: Any) -> Object:
    """A Deployment, ReplicaSet or StatefulSet whose pods have the label app=name."""
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": pod(name, cpu, memory, **pod_spec)["spec"]}
    return make(kind, name, spec={"replicas": replicas, "selector": {"matchLabels": labels}, "template": template})


def job(name: str, cpu: str = "100m", **spec: Any) -> Object:
    """A Job whose pod has the label app=name."""
    template = workload("Job", name, 1, cpu, restartPolicy="Never")["spec"]["template"]
    return make("Job", name, spec={"template": template, **spec})


def budget(app: str, **spec: Any) -> Object:
    return make("PodDisruptionBudget", app, spec={"selector": {"matchLabels": {"app": app}}, **spec})


def storage_class(provisioner: str = "kubernetes.io/no-provisioner", name: str = "local") -> Object:
    return make("StorageClass", name, provisioner=provisioner, volumeBindingMode="WaitForFirstConsumer")


def local_volume(name: str, place: str, topology_key: str = HOSTNAME) -> Object:
    """A volume of the class "local", for the nodes whose `topology_key` is `place`."""
    term = {"matchExpressions": [{"key": topology_key, "operator": "In", "values": [place]}]}
    spec = {"storageClassName": "local", "capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"]}
    affinity = {"required": {"nodeSelectorTerms": [term]}}
    return make("PersistentVolume", name, spec={**spec, "local": {"path": "/data"}, "nodeAffinity": affinity})


def claim(name: str, **spec: Any) -> Object:
    asks = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return make("PersistentVolumeClaim", name, spec={"storageClassName": "local", **asks, **spec})


def annotated(obj: Object, key: str, text: str) -> Object:
    obj["metadata"].setdefault("annotations", {})[key] = text
    return obj


def gpu_node(name: str, cards: int, **spec: Any) -> Object:
    result = node(name, cpu="64", **spec)
    result["status"]["allocatable"]["nvidia.com/gpu"] = str(cards)
    return result


def gpu_pod(name: str, amount: int, resource: str = "koordinator.sh/gpu", **spec: Any) -> Object:
    result = pod(name, **spec)
    result["spec"]["containers"][0]["resources"]["limits"] = {resource: str(amount)}
    return result


def custom_resource_definition(kind: str) -> Object:
    group, version = API_VERSIONS[kind].split("/")
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Cluster" if kind in CLUSTER_SCOPED else "Namespaced",
        "names": {"kind": kind, "plural": plural(kind)},
        "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
    }
    definition = make("CustomResourceDefinition", f"{plural(kind)}.{group}", spec=spec)
    # A group under k8s.io must say whether Kubernetes has reviewed its schema.
    return annotated(definition, "api-approved.kubernetes.io", "unapproved, for tests")


def condition(pod_object: Object, kind: str) -> Object:
    """A pod's condition of this type. Empty if it has none."""
    return next((each for each in pod_object["status"].get("conditions", []) if each["type"] == kind), {})
