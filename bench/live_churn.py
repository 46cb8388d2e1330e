"""Feeds a churn of pods to `stowage run`, and prints its memory along the way.

    python3 bench/live_churn.py build/stowage 200000

A real API server is too slow for this, so a small stand-in on loopback plays it. Each pod is added,
bound and deleted; every tenth fits nowhere, and is deleted once its status says so.
"""

import asyncio
import json
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

NODES, PODS_AT_ONCE, REPLICAS = 100, 500, 50


def node(number: int) -> dict[str, Any]:
    return {"metadata": {"name": f"n{number}", "uid": str(number)}, "status": {"allocatable": {"cpu": 8, "pods": 110}}}


def resident_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmRSS:")[1].split()[0]) / 1024


class ChurningServer:
    def __init__(self, total: int) -> None:
        self.total = total
        self.added = 0
        self.version = 0
        self.live: set[int] = set()
        self.watch: asyncio.StreamWriter | None = None

    def tell(self, change: str, number: int, node_name: str = "") -> None:
        self.version += 1
        requests = {"cpu": "64" if number % 10 == 0 else f"{100 + number // REPLICAS % 500}m"}
        metadata = {"namespace": "default", "name": f"pod-{number}", "uid": f"{number:036}"}
        pod = {
            "metadata": {**metadata, "resourceVersion": str(self.version), "labels": {"app": f"a{number // REPLICAS}"}},
            "spec": {"nodeName": node_name, "containers": [{"name": "main", "resources": {"requests": requests}}]},
        }
        if self.watch:
            self.watch.write(json.dumps({"type": change, "object": pod}).encode() + b"\n")

    def top_up(self) -> None:
        while self.added < self.total and len(self.live) < PODS_AT_ONCE:
            self.live.add(self.added)
            self.tell("ADDED", self.added)
            self.added += 1

    def answer(self, path: str, body: bytes) -> bytes:
        if "?limit" in path:
            items = [node(i) for i in range(NODES)] if path.startswith("/api/v1/nodes") else []
            return json.dumps({"kind": "List", "metadata": {"resourceVersion": "1"}, "items": items}).encode()
        if (written := re.search(r"/pods/pod-(\d+)/(\w+)", path)) and (number := int(written[1])) in self.live:
            if written[2] == "binding":
                self.tell("MODIFIED", number, json.loads(body)["target"]["name"])
            self.tell("DELETED", number)
            self.live.remove(number)
            self.top_up()
        return b"{}"

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while head := (await reader.readuntil(b"\r\n\r\n")).decode():
                path, length = head.split()[1], re.search(r"Content-Length: (\d+)", head)
                body = await reader.readexactly(int(length[1]) if length else 0)
                if "?watch" not in path:
                    reply = self.answer(path, body)
                    writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(reply), reply))
                    continue
                writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                if path.startswith("/api/v1/pods"):
                    self.watch = writer
                    self.top_up()
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


async def main(binary: str, total: int, kubeconfig: Path) -> None:
    churn = ChurningServer(total)
    server = await asyncio.start_server(churn.serve, "127.0.0.1", 0)
    cluster = {"name": "a", "cluster": {"server": f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"}}
    context = {"name": "a", "context": {"cluster": "a"}}
    kubeconfig.write_text(json.dumps({"current-context": "a", "clusters": [cluster], "contexts": [context]}))
    flags = [f"--kubeconfig={kubeconfig}", "--leader-elect=false", "--secure-port=0", "--kube-api-qps=-1"]
    daemon = await asyncio.create_subprocess_exec(binary, "run", *flags)
    try:
        for tenth in range(1, 11):
            while churn.added - len(churn.live) < total * tenth // 10:
                if daemon.returncode is not None:
                    sys.exit(f"stowage exited with status {daemon.returncode}")
                await asyncio.sleep(0.05)
            print(f"{total * tenth // 10:>9} pods  {resident_mib(daemon.pid):6.1f} MiB", flush=True)
    finally:
        if daemon.returncode is None:
            daemon.terminate()
        await daemon.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(sys.argv[1], int(sys.argv[2]), Path(folder) / "kubeconfig"))
