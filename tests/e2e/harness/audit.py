"""Checks every state that the pods pass through, in the order in which etcd stored them."""

import json
import socket
import threading
from collections import Counter
from contextlib import suppress
from http.client import HTTPException

from .api import Object
from .cluster import Cluster, millicores
from .rebalancing import is_serving


def cpu_of(pod: Object) -> int:
    return millicores(pod["spec"]["containers"][0]["resources"]["requests"]["cpu"])


class Audit:
    """Start it before the first pod. All nodes have `node_cpu` millicores, and `floors` is each app's minAvailable."""

    def __init__(self, cluster: Cluster, node_cpu: int, floors: dict[str, int]) -> None:
        self.faults: list[str] = []
        self.binds = 0
        self._node_cpu = node_cpu
        self._floors = floors
        self._pods: dict[str, Object] = {}
        self._connection = cluster.api.connect()
        headers = {"Authorization": f"Bearer {cluster.plane.admin_token}"}
        self._connection.request("GET", "/api/v1/pods?watch=true&resourceVersion=0&timeoutSeconds=86400", None, headers)
        self._events = self._connection.getresponse()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        if not self._thread.is_alive():
            self.faults.append("the audit's watch ended early")
        with suppress(OSError):
            socket.socket.shutdown(self._connection.sock, socket.SHUT_RDWR)
        self._thread.join()

    def _run(self) -> None:
        with suppress(OSError, HTTPException, ValueError):
            for line in self._events:
                event = json.loads(line)
                self._check(event["object"], event["type"] == "DELETED")

    def _check(self, pod: Object, is_gone: bool) -> None:
        before = self._pods.pop(pod["metadata"]["uid"], None)
        if not is_gone:
            self._pods[pod["metadata"]["uid"]] = pod
        name, node = pod["metadata"]["name"], pod["spec"].get("nodeName")
        if node and before and "nodeName" not in before["spec"]:
            self.binds += 1
            used = sum(cpu_of(each) for each in self._pods.values() if each["spec"].get("nodeName") == node)
            if used > self._node_cpu:
                self.faults.append(f"{name} took {node} to {used}m")
        app = pod["metadata"].get("labels", {}).get("app")
        if app in self._floors and before and is_serving(before) and (is_gone or not is_serving(pod)):
            serving = Counter(p["metadata"].get("labels", {}).get("app") for p in self._pods.values() if is_serving(p))
            if serving[app] < self._floors[app]:
                self.faults.append(f"without {name}, {app} has {serving[app]} ready pods")
