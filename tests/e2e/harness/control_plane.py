"""etcd, kube-apiserver and the workload controllers."""

import json
import secrets
import subprocess
from pathlib import Path
from typing import Any

from .api import Api, ApiError, path_of
from .system import ROOT, Process, free_port, program, sealed_environment, wait_for

CONTROLLERS = (
    "deployment,replicaset,statefulset,daemonset,job,disruption,persistentvolume-binder,ephemeral-volume,"
    "resourceclaim-controller"
)
# On by default from Kubernetes 1.36.
DEVICE_GATES = "DRAExtendedResource=true,DRADeviceBindingConditions=true"


def render_chart(release: str, *settings: str, values: Path | None = None) -> str:
    """The project's Helm chart for kube-system, with settings such as "rebalancer.enabled=true"."""
    argv = [program("helm"), "template", release, str(ROOT / "deploy/helm/stowage"), "--namespace=kube-system"]
    argv += [f"--values={values}"] if values else []
    return subprocess.check_output(
        [*argv, *(f"--set={each}" for each in settings)], env=sealed_environment(), text=True
    )


class ControlPlane:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.admin_token = secrets.token_hex(16)
        self.powerless_token = secrets.token_hex(16)
        self.api = Api(free_port(), folder / "apiserver.crt", self.admin_token)
        self.admin_kubeconfig = self.write_kubeconfig(folder / "admin.kubeconfig", {"token": self.admin_token})
        self._etcd_url = f"http://127.0.0.1:{free_port()}"
        self._processes: dict[str, Process] = {}
        self._chart_tokens: dict[str, str] = {}

    def start(self) -> None:
        users = f"{self.admin_token},admin,1,system:masters\n{self.powerless_token},nobody,2\n"
        (self.folder / "tokens.csv").write_text(users)
        # A certificate that is its own authority. Its key also signs service account tokens.
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=system:kube-scheduler"]
            + ["-keyout", "scheduler.key", "-out", "scheduler.crt"],
            cwd=self.folder,
            check=True,
            capture_output=True,
        )
        peer = f"http://127.0.0.1:{free_port()}"
        self._spawn(
            "etcd",
            f"--data-dir={self.folder}/etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={self._etcd_url}",
            f"--advertise-client-urls={self._etcd_url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        )
        self.start_api_server()

    def stop(self, *names: str) -> None:
        """Kills the named programs, or all of them."""
        for name in names or list(reversed(self._processes)):
            self._processes.pop(name).kill()

    def start_api_server(self) -> None:
        server = self._spawn(
            "kube-apiserver",
            f"--etcd-servers={self._etcd_url}",
            f"--cert-dir={self.folder}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={self.api.port}",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--authorization-mode=RBAC",
            f"--feature-gates={DEVICE_GATES}",
            f"--token-auth-file={self.folder}/tokens.csv",
            f"--client-ca-file={self.folder}/scheduler.crt",
            f"--service-account-key-file={self.folder}/scheduler.key",
            f"--service-account-signing-key-file={self.folder}/scheduler.key",
            "--service-account-issuer=https://127.0.0.1",
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection",
        )

        def ready() -> bool:
            if not server.running():
                raise RuntimeError("kube-apiserver exited:\n" + server.log()[-2000:])
            try:
                return bool(self.api.call("GET", "/readyz") and self.api.get("Namespace", "default"))
            except (OSError, ApiError):
                return False

        wait_for("kube-apiserver", ready, timeout=180)

    def start_controllers(self) -> None:
        """Starts the workload controllers, unless they are running."""
        if "kube-controller-manager" not in self._processes:
            self._spawn(
                "kube-controller-manager",
                f"--kubeconfig={self.admin_kubeconfig}",
                f"--controllers={CONTROLLERS}",
                "--secure-port=0",
                "--leader-elect=false",
                "--kube-api-qps=1000",
                "--kube-api-burst=1000",
                "--pvclaimbinder-sync-period=2s",
            )

    def write_kubeconfig(self, path: Path, user: dict[str, Any], **cluster: Any) -> Path:
        """Keyword arguments replace fields of the cluster; write "_" for "-"."""
        fields = {"server": f"https://127.0.0.1:{self.api.port}", "certificate-authority": str(self.api.authority)}
        fields.update({name.replace("_", "-"): value for name, value in cluster.items()})
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": fields}],
            "users": [{"name": "test", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        }
        path.write_text(json.dumps(config))
        return path

    def kube_scheduler_user(self) -> dict[str, Any]:
        """kube-scheduler's own identity, as a kubeconfig's user."""
        return {"client-certificate": f"{self.folder}/scheduler.crt", "client-key": f"{self.folder}/scheduler.key"}

    def kubectl(self, *args: str, stdin: str = "") -> str:
        flags = [f"--kubeconfig={self.admin_kubeconfig}", f"--cache-dir={self.folder}/kubectl"]
        return subprocess.check_output(
            [program("kubectl"), *flags, *args], input=stdin, text=True, env=sealed_environment()
        )

    def chart_token(self, release: str, *settings: str) -> str:
        """Installs the chart with no replicas, once for each release, and returns a token of its service account."""
        if release not in self._chart_tokens:
            self.kubectl("create", "--validate=strict", "-f", "-", stdin=render_chart(release, "replicas=0", *settings))
            path = path_of("ServiceAccount", release, "kube-system") + "/token"
            self._chart_tokens[release] = self.api.call("POST", path, {"spec": {}})["status"]["token"]
        return self._chart_tokens[release]

    def _spawn(self, name: str, *flags: str) -> Process:
        self._processes[name] = Process([program(name), *flags], self.folder / f"{name}.log")
        return self._processes[name]
