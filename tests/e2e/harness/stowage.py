"""Running the program under test."""

import http.client
import os
import ssl
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .system import ROOT, Process, free_port, sealed_environment

BINARY = os.environ.get("STOWAGE", str(ROOT / "build/stowage"))

# A silent connection is then found in 6 seconds, and a leader that cannot work gives up in 9.
IMPATIENT = {"HTTP2_READ_IDLE_TIMEOUT_SECONDS": "3", "HTTP2_PING_TIMEOUT_SECONDS": "3"}


def stowage(*args: str | Path, env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end."""
    return subprocess.run(
        [BINARY, *args],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
        env=sealed_environment(env),
    )


class Daemon(Process):
    """`stowage run`, serving on a port of its own."""

    def __init__(
        self, flags: Sequence[str], log_path: Path, env: Mapping[str, str] | None = None, command: Sequence[str] = ()
    ) -> None:
        self.port = free_port()
        address = [] if any(flag.startswith("--bind-address") for flag in flags) else ["--bind-address=127.0.0.1"]
        super().__init__([*(command or [BINARY, "run"]), *flags, *address, f"--secure-port={self.port}"], log_path, env)

    def wait_until_working(self) -> None:
        self.wait_for_log("The cluster is loaded")

    def fetch(
        self, path: str, token: str = "", authority: Path | None = None, host: str = "127.0.0.1"
    ) -> tuple[int, str]:
        context = ssl.create_default_context(cafile=authority)
        if not authority:  # By default it signs its own certificate.
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        connection = http.client.HTTPSConnection(host, self.port, context=context, timeout=30)
        try:
            connection.request("GET", path, headers={"Authorization": f"Bearer {token}"} if token else {})
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()

    def metrics(self, token: str) -> dict[str, float]:
        """Each sample by its name and labels, as in 'scheduler_pending_pods{queue="active"}'."""
        status, text = self.fetch("/metrics", token)
        if status != 200:
            raise RuntimeError(f"/metrics answered {status}: {text}")
        samples = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
        return {name: float(value) for name, value in samples}
