"""A stand-in for every node's kubelet."""

import threading
from contextlib import suppress

from .api import Api, ApiError


class Kubelet:
    """Makes bound pods Running and Ready, and lets terminating ones go."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def step(self) -> None:
        """One pass, for a test that wants to choose the moment."""
        for pod in self._api.items("Pod", "fieldSelector=spec.nodeName!="):
            meta = pod["metadata"]
            with suppress(ApiError):  # The pod has changed since the list; the next pass will see it.
                if "deletionTimestamp" in meta:
                    if "finalizers" in meta:  # The Job controller holds its pod until it has seen how it ended.
                        ended = {"metadata": {"uid": meta["uid"]}, "status": {"phase": "Failed"}}
                        self._api.patch("Pod", f"{meta['name']}/status", ended, meta["namespace"])
                    self._api.delete("Pod", meta["name"], meta["namespace"])
                elif pod["status"]["phase"] == "Pending":
                    conditions = [{"type": kind, "status": "True"} for kind in ("PodScheduled", "Ready")]
                    status = {"phase": "Running", "startTime": meta["creationTimestamp"], "conditions": conditions}
                    change = {"metadata": {"uid": meta["uid"]}, "status": status}
                    self._api.patch("Pod", f"{meta['name']}/status", change, meta["namespace"])

    def _run(self) -> None:
        while not self._stopping.wait(0.15):
            self.step()
