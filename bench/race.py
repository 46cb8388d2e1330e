"""Times Stowage and kube-scheduler on the same clusters, one after the other, and prints a row for each cluster.

decide: decisions alone. The binds of kube-scheduler are throttled so that it has the CPUs to itself, and its figure is
        its own scheduling_algorithm histogram, over the first 2,000 pending pods or 20 seconds if that is less. It
        scores a sample of the nodes, as by default. Stowage's figure is over all the pods, and a median of three runs.
live:   from process start until a real API server shows every pod bound, with no client rate limit.

docs/performance.md says what it needs.
"""

import argparse
import json
import re
import ssl
import statistics
import sys
import time
import urllib.request
from contextlib import closing
from pathlib import Path

import race_clusters
from harness.api import Object
from harness.cluster import Cluster
from harness.stowage import BINARY
from harness.system import Process, free_port, program
from measuring import is_pending, load, new_cluster, print_head, print_row, rounded, schedule

TIDY = {
    "basic": "100 apps that take turns",
    "unique": "no two alike",
    "spread": "by zone and by host",
    "affinity": "apart by host, near by zone",
}
SHAPES = TIDY | {
    "trace": "a production GPU cluster",
    "deployments": "apps of 15, spread and apart by host",
    "tenants": "the same labels in every namespace",
    "claims": "GPUs through ResourceClaims",
}
SAMPLE_PODS, SAMPLE_SECONDS = 2000, 20
# A race between two refusals would say nothing. The trace asks for more whole GPUs than there are.
LEAST_PLACED = 0.75


def make_cluster(shape: str, args: argparse.Namespace) -> list[Object]:
    if shape in TIDY:
        return race_clusters.generated(shape, args.nodes or 5000, args.pending)
    if shape == "trace":
        return race_clusters.trace(args.trace)
    if shape == "claims":
        return race_clusters.claims(args.nodes or 500)
    return race_clusters.messy(shape, args.nodes or 1500)


def start_scheduler(cluster: Cluster, qps: int, *argv: str) -> Process:
    config = cluster.scheduler_config(cluster.plane.admin_kubeconfig, clientConnection={"qps": qps, "burst": qps})
    cluster.processes.append(Process([*argv, f"--config={config}"], cluster.new_path("scheduler.log")))
    return cluster.processes[-1]


def sum_of(metrics: str, pattern: str) -> float:
    return sum(map(float, re.findall(rf"^scheduler_{pattern} (\S+)$", metrics, re.M)))


def kube_scheduler_rate(objects: list[Object]) -> float:
    sample = [each for each in objects if is_pending(each)][:SAMPLE_PODS]
    with new_cluster() as cluster:
        load(cluster, [each for each in objects if not is_pending(each)] + sample)
        port = free_port()
        serving = [f"--secure-port={port}", "--bind-address=127.0.0.1", f"--cert-dir={cluster.folder}"]
        serving.append("--authorization-always-allow-paths=/metrics")
        scheduler = start_scheduler(cluster, 20, program("kube-scheduler"), *serving)
        # A pod that fits nowhere stalls it until the binds before it are through, but the histogram leaves that out.
        while scheduler.running():
            time.sleep(1)
            try:
                context = ssl.create_default_context(cafile=cluster.folder / "kube-scheduler.crt")
                metrics = urllib.request.urlopen(f"https://127.0.0.1:{port}/metrics", context=context).read().decode()
            except OSError:
                continue
            decisions = sum_of(metrics, "scheduling_algorithm_duration_seconds_count")
            seconds = sum_of(metrics, "scheduling_algorithm_duration_seconds_sum")
            if decisions >= len(sample) or seconds >= SAMPLE_SECONDS:
                failed = sum_of(metrics, r'schedule_attempts_total\{.*result="(?:unschedulable|error)"\}')
                if failed > (1 - LEAST_PLACED) * decisions:
                    sys.exit(f"kube-scheduler found no node in {failed:.0f} of {decisions:.0f} attempts")
                return decisions / seconds
        sys.exit(scheduler.log()[-2000:])


def stowage_rate(objects: list[Object], least_placed: float) -> float:
    answer = schedule(objects, runs=3)
    pending, placed = sum(map(is_pending, objects)), len(answer["placements"])
    if placed < least_placed * pending or placed + len(answer["unschedulable"]) != pending:
        sys.exit(f"Stowage placed {placed} of {pending} pods, and skipped {len(answer['skipped'])}")
    return pending / float(answer["stats"]["decideSeconds"])


def wait_for_binds(cluster: Cluster, scheduler: Process, count: int, version: str) -> None:
    """It watches pods leave the unbound ones. Listing those again and again would keep the API server from binding."""
    headers = {
        "Authorization": f"Bearer {cluster.plane.admin_token}",
        "Accept": "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1",
    }
    while scheduler.running():
        with closing(cluster.api.connect()) as watch:
            query = f"watch=true&fieldSelector=spec.nodeName=&timeoutSeconds=10&resourceVersion={version}"
            watch.request("GET", f"/api/v1/pods?{query}", None, headers)
            for event in map(json.loads, watch.getresponse()):
                if event.get("type", "ERROR") == "ERROR":
                    sys.exit(f"the watch failed: {event}")
                version = event["object"]["metadata"]["resourceVersion"]
                count -= event["type"] == "DELETED"
                if count == 0:
                    return
    sys.exit(scheduler.log()[-2000:])


def live_figures(objects: list[Object], *argv: str) -> tuple[float, float, float]:
    """Pods a second, milliseconds of CPU a pod, and the peak in MiB."""
    pending = sum(map(is_pending, objects))
    with new_cluster() as cluster:
        load(cluster, objects)
        version = cluster.api.call("GET", "/api/v1/pods?limit=1")["metadata"]["resourceVersion"]
        started = time.monotonic()
        scheduler = start_scheduler(cluster, 100_000, *argv, "--secure-port=0")
        wait_for_binds(cluster, scheduler, pending, version)
        seconds = time.monotonic() - started
        own = Path(f"/proc/{scheduler.popen.pid}")
        ticks = sum(map(int, (own / "stat").read_text().rsplit(")", 1)[1].split()[11:13]))
        peak_kib = int(re.findall(r"VmHWM:\s*(\d+)", (own / "status").read_text())[0])
        return pending / seconds, 10 * ticks / pending, peak_kib / 1024


def race_decisions(args: argparse.Namespace) -> None:
    print_head("Pending pods", "Stowage, decisions/s", "kube-scheduler", "Ratio")
    ratios = []
    for shape in args.shapes:
        objects = make_cluster(shape, args)
        ours, theirs = stowage_rate(objects, 1 if shape in TIDY else LEAST_PLACED), kube_scheduler_rate(objects)
        ratios.append(ours / theirs)
        print_row(f"`{shape}`: {SHAPES[shape]}", *map(rounded, (ours, theirs, ratios[-1])))
    print_row("Geometric mean", "", "", rounded(statistics.geometric_mean(ratios)))


def race_live(args: argparse.Namespace) -> None:
    print_head("Pending pods", "Pods/s", "CPU ms a pod", "Peak MiB")
    for shape in args.shapes:
        objects = make_cluster(shape, args)
        stowage_rate(objects, least_placed=1)  # A pod that fits nowhere would be waited for without end.
        pairs = zip(live_figures(objects, BINARY, "run"), live_figures(objects, program("kube-scheduler")))
        print_row(f"`{shape}`: Stowage, kube-scheduler", *(", ".join(map(rounded, pair)) for pair in pairs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["decide", "live"])
    parser.add_argument("shapes", nargs="+", choices=SHAPES, metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--nodes", type=int, help="by default 5000; 1500 for deployments and tenants; 500 for claims")
    parser.add_argument("--pending", type=int, default=10000, help=f"for {', '.join(TIDY)}")
    parser.add_argument("--trace", type=Path, metavar="FOLDER", help="the CSV files of cluster-trace-gpu-v2023")
    args = parser.parse_args()
    if "trace" in args.shapes and not args.trace:
        parser.error("the shape trace needs --trace FOLDER")
    if args.mode == "live" and not set(args.shapes) <= set(TIDY):
        parser.error(f"live waits for every pod, so it takes only {', '.join(TIDY)}")
    if args.trace:
        race_clusters.trace(args.trace)  # A wrong folder should not show only after minutes.
    (race_live if args.mode == "live" else race_decisions)(args)


if __name__ == "__main__":
    main()
