"""Times kube-scheduler and Stowage on one seeded cluster, one after the other, and prints the ratios.

decide: decisions alone. The binds of kube-scheduler are throttled so that it has the CPUs to itself, and its figure is
        its own scheduling_algorithm histogram over about 2,000 pods. It scores a sample of the nodes, as by default.
live:   from process start until a real API server shows every pod bound, with no client rate limit.

It needs what the end-to-end tests need, on PATH: see scripts/e2e. It also needs make_dump beside the program, where
scripts/test builds it.
"""

import argparse
import json
import re
import ssl
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/e2e"))

from harness.api import Object  # noqa: E402
from harness.cluster import Cluster  # noqa: E402
from harness.control_plane import ControlPlane  # noqa: E402
from harness.stowage import BINARY, stowage  # noqa: E402
from harness.system import Process, free_port, program  # noqa: E402

Figures = dict[str, float]


def make_cluster(shape: str, nodes: int, pending: int) -> list[Object]:
    """The cluster that the `Schedule` benchmark of this name times."""
    lines = subprocess.check_output([Path(BINARY).with_name("make_dump"), str(nodes), str(pending), shape])
    return [json.loads(line) for line in lines.splitlines()]


@contextmanager
def contender(objects: list[Object], qps: int, *argv: str) -> Iterator[tuple[Cluster, Process]]:
    """Starts a scheduler on a new control plane that holds `objects`. It runs in the control plane's folder."""
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(ControlPlane(Path(folder)), Path(folder))
        try:
            cluster.plane.start()
            cluster.api.create_many(objects)
            config = cluster.scheduler_config(
                cluster.plane.admin_kubeconfig, clientConnection={"qps": qps, "burst": qps}
            )
            flags = [each.format(folder=folder) for each in argv]
            cluster.processes.append(Process([*flags, f"--config={config}"], cluster.new_path("scheduler.log")))
            yield cluster, cluster.processes[0]
        finally:
            cluster.stop()
            cluster.plane.stop()


def kube_scheduler_decisions(objects: list[Object], pending: int) -> Figures:
    port = free_port()
    serving = [
        f"--secure-port={port}",
        "--bind-address=127.0.0.1",
        "--cert-dir={folder}",
        "--authorization-always-allow-paths=/metrics",
    ]
    with contender(objects, 20, program("kube-scheduler"), *serving) as (cluster, scheduler):
        while scheduler.running():
            time.sleep(1)
            try:
                context = ssl.create_default_context(cafile=cluster.folder / "kube-scheduler.crt")
                text = urllib.request.urlopen(f"https://127.0.0.1:{port}/metrics", context=context).read().decode()
            except OSError:
                continue
            found = dict(re.findall(r"^scheduler_scheduling_algorithm_duration_seconds_(sum|count) (\S+)", text, re.M))
            if float(found.get("count", 0)) >= min(pending, 2000):
                return {"decisions/s": float(found["count"]) / float(found["sum"])}
        sys.exit(scheduler.log()[-2000:])


def stowage_decisions(objects: list[Object], pending: int) -> Figures:
    with tempfile.NamedTemporaryFile("w") as dump:
        json.dump(objects, dump)
        dump.flush()
        runs = [json.loads(stowage("schedule", "-f", dump.name, "-o", "json").stdout) for _ in range(3)]
    if len(runs[0]["placements"]) != pending:
        sys.exit(f"only {len(runs[0]['placements'])} of {pending} pods were placed")
    return {"decisions/s": pending / statistics.median(run["stats"]["decideSeconds"] for run in runs)}


def live(objects: list[Object], pending: int, *argv: str) -> Figures:
    with contender(objects, 100_000, *argv, "--secure-port=0") as (cluster, scheduler):
        started = time.monotonic()
        while cluster.api.call("GET", "/api/v1/pods?fieldSelector=spec.nodeName=&limit=1")["items"]:
            if not scheduler.running():
                sys.exit(scheduler.log()[-2000:])
            time.sleep(0.25)
        seconds = time.monotonic() - started
        own = Path(f"/proc/{scheduler.popen.pid}")
        ticks = sum(map(int, (own / "stat").read_text().rsplit(")", 1)[1].split()[11:13]))
        peak_kib = int(re.findall(r"VmHWM:\s*(\d+)", (own / "status").read_text())[0])
        return {"pods/s": pending / seconds, "cpu ms/pod": 10 * ticks / pending, "peak MiB": peak_kib / 1024}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["decide", "live"])
    parser.add_argument("shape", choices=["basic", "unique", "spread", "affinity"])
    parser.add_argument("--nodes", type=int, default=5000)
    parser.add_argument("--pending", type=int, default=10000)
    args = parser.parse_args()
    objects = make_cluster(args.shape, args.nodes, args.pending)
    if args.mode == "decide":
        ours, theirs = stowage_decisions(objects, args.pending), kube_scheduler_decisions(objects, args.pending)
    else:
        ours, theirs = live(objects, args.pending, BINARY, "run"), live(
            objects, args.pending, program("kube-scheduler")
        )
    for unit, figure in ours.items():
        print(
            f"{unit:12} stowage {figure:10.2f}   kube-scheduler {theirs[unit]:8.2f}   ratio {figure / theirs[unit]:.2f}"
        )


if __name__ == "__main__":
    main()
