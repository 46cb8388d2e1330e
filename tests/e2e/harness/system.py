"""Programs, ports and waiting."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[3]
T = TypeVar("T")


def program(name: str) -> str:
    path = shutil.which(name, path=os.pathsep.join(filter(None, [os.environ.get("KUBE_BIN"), os.environ["PATH"]])))
    if not path:
        raise FileNotFoundError(f"{name} is not on PATH or in $KUBE_BIN; scripts/e2e installs it")
    return path


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_for(what: str, probe: Callable[[], T | None], timeout: float = 60) -> T:
    """The first true value that `probe` returns."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while not (value := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(0.3, pause * 1.5)
    return value


def sealed_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Ours, without anything that could lead a program to another cluster or through a proxy."""
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    kept.pop("KUBERNETES_SERVICE_HOST", None)
    return {**kept, "KUBECONFIG": "/nonexistent", **(extra or {})}


class Process:
    """A background program whose output goes to a file."""

    def __init__(self, argv: Sequence[str | Path], log_path: Path, env: Mapping[str, str] | None = None) -> None:
        self.log_path = log_path
        with log_path.open("a") as log:
            self.popen = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=sealed_environment(env)
            )

    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def running(self) -> bool:
        return self.popen.poll() is None

    def wait_for_log(self, text: str) -> None:
        wait_for(f"{text!r} in {self.log_path}", lambda: text in self.log() or not self.running())
        if text not in self.log():
            raise RuntimeError(f"exited with {self.popen.returncode} before logging {text!r}:\n{self.log()[-2000:]}")

    def terminate(self) -> int:
        """Sends SIGTERM, and returns the exit status."""
        self.popen.terminate()
        return self.popen.wait(timeout=30)

    def kill(self) -> None:
        self.popen.kill()
        self.popen.wait()
