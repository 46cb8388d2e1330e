"""What one test has of the shared control plane."""

import itertools
import json
import ssl
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from .api import Object
from .balancer import Balancer
from .control_plane import ControlPlane
from .extender import Extender, Verb
from .kubelet import Kubelet
from .objects import custom_resource_definition
from .proxy import Proxy
from .stowage import Daemon
from .system import Process, program, wait_for
from .tunnel import Tunnel
from .webhook import Answer, Webhook

# The Helm releases that tests run under, by the work that they may do.
RELEASES: dict[str, tuple[str, list[str]]] = {
    "scheduler": ("stowage", []),
    "rebalancer": ("stowage-rebalancer", ["scheduler.enabled=false", "rebalancer.enabled=true"]),
    "shadow": ("stowage-shadow", ["scheduler.shadow=true"]),
    "both": ("stowage-both", ["rebalancer.enabled=true"]),
}
# Owners come before what they would make again.
CLEARED_KINDS = (
    "Deployment StatefulSet DaemonSet Job ReplicaSet PodDisruptionBudget Pod PersistentVolumeClaim PersistentVolume "
    "StorageClass Node Event"
).split()


def millicores(quantity: str) -> int:
    return int(quantity[:-1]) if quantity.endswith("m") else 1000 * int(quantity)


class Cluster:
    """Tests work in the default namespace. `close` ends what they started and deletes what they made."""

    def __init__(self, plane: ControlPlane, folder: Path) -> None:
        self.plane = plane
        self.api = plane.api
        self.folder = folder
        self.processes: list[Process] = []
        self._cleanup = ExitStack()
        self._serial = itertools.count()

    def stop(self) -> None:
        for process in self.processes:
            process.kill()
        self._cleanup.close()

    def close(self) -> None:
        self.stop()
        wait_for("an empty cluster", self._clear)
        self.api.delete("Lease", namespace="kube-system")
        for each in self.api.items("PriorityClass"):
            if not each["metadata"]["name"].startswith("system-"):
                self.api.delete("PriorityClass", each["metadata"]["name"])

    def _clear(self) -> bool:
        left = [kind for kind in CLEARED_KINDS if self.api.items(kind, "limit=1", "default")]
        for kind in left:
            self.api.delete(kind)
        return not left

    def new_path(self, name: str) -> Path:
        return self.folder / f"{next(self._serial)}-{name}"

    def write(self, name: str, value: Object) -> Path:
        path = self.new_path(name)
        path.write_text(json.dumps(value))
        return path

    def token(self, role: str = "scheduler") -> str:
        release, settings = RELEASES[role]
        return self.plane.chart_token(release, *settings)

    def kubeconfig(self, role: str = "scheduler", **cluster: Any) -> Path:
        """A kubeconfig for the chart's service account. `role` is a key of RELEASES."""
        return self.plane.write_kubeconfig(self.new_path("kubeconfig"), {"token": self.token(role)}, **cluster)

    def scheduler_config(self, kubeconfig: Path, **fields: Any) -> Path:
        config = {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "leaderElection": {"leaderElect": False},
            **fields,
            "clientConnection": {"kubeconfig": str(kubeconfig), "qps": 5000, **fields.get("clientConnection", {})},
        }
        return self.write("config.json", config)

    def run(
        self, *flags: str, kubeconfig: Path | None = None, env: dict[str, str] | None = None, **config: Any
    ) -> Daemon:
        """Starts `stowage run`, as the chart's scheduler by default. Keyword arguments go into its config."""
        path = self.scheduler_config(kubeconfig or self.kubeconfig(), **config)
        return self.start_daemon(f"--config={path}", *flags, env=env)

    def start_daemon(self, *flags: str, env: dict[str, str] | None = None, command: Sequence[str] = ()) -> Daemon:
        daemon = Daemon(flags, self.new_path("stowage.log"), env, command)
        self.processes.append(daemon)
        return daemon

    def start_kube_scheduler(self, **config: Any) -> Process:
        path = self.scheduler_config(self.plane.admin_kubeconfig, **config)
        argv = [program("kube-scheduler"), f"--config={path}", "--secure-port=0"]
        self.processes.append(Process(argv, self.new_path("kube-scheduler.log")))
        return self.processes[-1]

    def define(self, kind: str) -> None:
        """Adds a custom resource, which goes with its objects when the test ends."""
        definition = custom_resource_definition(kind)
        name = f"crd/{definition['metadata']['name']}"
        self.api.create(definition)
        self._cleanup.callback(self.plane.kubectl, "delete", name)
        self.plane.kubectl("wait", "--for=condition=Established", name)

    def start_controllers(self) -> None:
        self.plane.start_controllers()

    def start_kubelet(self) -> Kubelet:
        kubelet = Kubelet(self.api)
        kubelet.start()
        self._cleanup.callback(kubelet.stop)
        return kubelet

    def start_proxy(self) -> Proxy:
        """Reach the cluster through it with `kubeconfig(server=proxy.url)`."""
        proxy = Proxy(self.api)
        self._cleanup.callback(proxy.stop)
        return proxy

    def start_balancer(self) -> Balancer:
        """Reach the cluster through it with `kubeconfig(server=balancer.url)`."""
        balancer = Balancer(self.api.port)
        self._cleanup.callback(balancer.stop)
        return balancer

    def start_webhook(self, answer: Answer, subresource: str = "binding") -> None:
        """`answer` judges the binds of pods whose names start with "bad"."""
        webhook = Webhook(self.api, answer, subresource)
        self._cleanup.callback(webhook.stop)

    def start_extender(self, tls: ssl.SSLContext | None = None, **verbs: Verb) -> Extender:
        extender = Extender(verbs, tls)
        self._cleanup.callback(extender.stop)
        return extender

    def start_tunnel(self) -> Tunnel:
        tunnel = Tunnel(self.api.port)
        self._cleanup.callback(tunnel.stop)
        return tunnel

    def placements(self) -> dict[str, str]:
        """The node of each bound pod."""
        bound = self.api.items("Pod", "fieldSelector=spec.nodeName!=")
        return {pod["metadata"]["name"]: pod["spec"]["nodeName"] for pod in bound}

    def wait_until_bound(self, count: int) -> dict[str, str]:
        """The placements, once there are at least `count`."""
        return wait_for(f"{count} bound pods", lambda: found if len(found := self.placements()) >= count else None)

    def events(self, reason: str) -> list[Object]:
        return self.api.items("Event", f"fieldSelector=reason={reason}", "default")

    def overcommitted_nodes(self) -> list[str]:
        """The nodes whose pods ask for more CPU than they have."""
        used: Counter[str] = Counter()
        for pod in self.api.items("Pod"):
            for container in pod["spec"]["containers"]:
                used[pod["spec"].get("nodeName")] += millicores(container["resources"]["requests"]["cpu"])
        room = {each["metadata"]["name"]: each["status"]["allocatable"]["cpu"] for each in self.api.items("Node")}
        return [name for name, cpu in room.items() if used[name] > millicores(cpu)]
