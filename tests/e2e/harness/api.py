"""A small client for an API server."""

import http.client
import json
import ssl
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .system import wait_for

Object = dict[str, Any]

GROUPS = {
    "v1": "Namespace Node Pod Service ServiceAccount ConfigMap Secret PersistentVolume PersistentVolumeClaim",
    "apps/v1": "Deployment ReplicaSet StatefulSet DaemonSet",
    "batch/v1": "Job",
    "policy/v1": "PodDisruptionBudget",
    "scheduling.k8s.io/v1": "PriorityClass",
    "storage.k8s.io/v1": "StorageClass CSINode CSIDriver",
    "resource.k8s.io/v1": "DeviceClass ResourceSlice ResourceClaim ResourceClaimTemplate",
    "events.k8s.io/v1": "Event",
    "coordination.k8s.io/v1": "Lease",
    "rbac.authorization.k8s.io/v1": "Role RoleBinding ClusterRole ClusterRoleBinding",
    "apiextensions.k8s.io/v1": "CustomResourceDefinition",
    "scheduling.koordinator.sh/v1alpha1": "Device",
    "scheduling.volcano.sh/v1beta1": "PodGroup",
    "slo.koordinator.sh/v1alpha1": "NodeMetric",
    "topology.node.k8s.io/v1alpha1": "NodeResourceTopology",
}
API_VERSIONS = {kind: version for version, kinds in GROUPS.items() for kind in kinds.split()}
CLUSTER_SCOPED = set(
    "Namespace Node PersistentVolume PriorityClass StorageClass CSINode CSIDriver ClusterRole ClusterRoleBinding "
    "CustomResourceDefinition Device DeviceClass ResourceSlice NodeMetric NodeResourceTopology".split()
)


def plural(kind: str) -> str:
    if kind.endswith("y"):
        return kind.lower()[:-1] + "ies"
    return kind.lower() + ("es" if kind.endswith("s") else "s")


def path_of(kind: str, name: str = "", namespace: str = "default") -> str:
    """The path of an object, or with no name of its collection. An empty namespace means all of them."""
    version = API_VERSIONS[kind]
    scope = f"/namespaces/{namespace}" if namespace and kind not in CLUSTER_SCOPED else ""
    return f"/{'api' if version == 'v1' else 'apis'}/{version}{scope}/{plural(kind)}/{name}".rstrip("/")


class ApiError(Exception):
    def __init__(self, status: int, text: str) -> None:
        super().__init__(f"{status}: {text[:600]}")
        self.status = status


class Api:
    """Any thread may use it."""

    def __init__(self, port: int, authority: Path, token: str) -> None:
        self.port = port
        self.authority = authority
        self._token = token
        self._local = threading.local()

    def connect(self) -> http.client.HTTPSConnection:
        context = ssl.create_default_context(cafile=self.authority)
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=context, timeout=120)

    def call(self, method: str, path: str, body: Object | None = None) -> Any:
        content = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content}
        reused = self._local.__dict__.pop("connection", None)
        connection = reused or self.connect()
        try:
            connection.request(method, path, None if body is None else json.dumps(body), headers)
            reply = connection.getresponse()
        except OSError:
            if not reused:
                raise
            return self.call(method, path, body)  # The server has restarted since.
        text = reply.read().decode()
        self._local.connection = connection
        if reply.status >= 400:
            raise ApiError(reply.status, text)
        return json.loads(text) if "json" in reply.getheader("Content-Type", "") else text

    def create(self, *objects: Object) -> None:
        """Creates the objects in order."""
        for each in objects:
            self.call("POST", path_of(each["kind"], "", each["metadata"].get("namespace", "default")), each)
            if each["kind"] == "PriorityClass":
                wait_for("admission to know the PriorityClass", lambda: self._admits_pods_of(each))

    def _admits_pods_of(self, priority_class: Object) -> bool:
        """Admission reads a cache, which lags behind a new class."""
        spec = {"priorityClassName": priority_class["metadata"]["name"], "containers": [{"name": "c", "image": "c"}]}
        try:
            admitted = self.call("POST", f"{path_of('Pod')}?dryRun=All", {"metadata": {"name": "probe"}, "spec": spec})
        except ApiError as error:
            if "no PriorityClass" not in str(error):
                raise
            return False
        return bool(admitted["spec"]["priority"] == priority_class["value"])

    def create_many(self, objects: Iterable[Object]) -> None:
        """Creates the objects quickly, in no order."""
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.create, objects))

    def get(self, kind: str, name: str, namespace: str = "default") -> Object:
        return dict(self.call("GET", path_of(kind, name, namespace)))

    def items(self, kind: str, query: str = "", namespace: str = "") -> list[Object]:
        return list(self.call("GET", f"{path_of(kind, '', namespace)}?{query}")["items"])

    def patch(self, kind: str, name: str, change: Object, namespace: str = "default") -> None:
        """A merge patch. For a status, end `name` with "/status"."""
        self.call("PATCH", path_of(kind, name, namespace), change)

    def delete(self, kind: str, name: str = "", namespace: str = "default") -> None:
        """Deletes an object at once, or with no name all of its kind."""
        options = {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}
        self.call("DELETE", path_of(kind, name, namespace), options)
