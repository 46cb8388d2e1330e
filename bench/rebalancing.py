"""Rebalances clusters with a real API server and real controllers, and counts where the replacements land.

unverified:  `stowage rebalance --apply --no-verify`, which picks pods as the descheduler does.
predicted:   `stowage rebalance --apply`.
steered:     `stowage run --policy`, which also schedules. For the others kube-scheduler does.
descheduler: the program that --descheduler names.

A round is one pass, or when steered lasts until the cluster is quiet. There are five, unless one evicts nothing. An
eviction is wasted if its replacement stays Pending, or lands on a node that lost pods in the same round. Every figure
is read from the API server. docs/performance.md says what it needs.
"""

import argparse
import sys
import time
from collections import Counter
from dataclasses import dataclass, field

from harness.api import Object
from harness.audit import cpu_of
from harness.cluster import Cluster, millicores
from harness.kubelet import Kubelet
from harness.objects import condition
from harness.rebalancing import is_serving, policy
from harness.stowage import BINARY
from harness.system import Process, wait_for
from measuring import load, new_cluster, print_head, print_row
from uneven_cluster import uneven_cluster

ROUNDS, OVER_PERCENT = 5, 70
MODES = ["unverified", "predicted", "steered"]
PACKING = {"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}}


@dataclass
class Case:
    title: str
    loads: list[float]
    strategy: str
    args: Object
    config: Object = field(default_factory=dict)


HOTSPOTS = {"thresholds": {"cpu": 50}, "targetThresholds": {"cpu": OVER_PERCENT}}
CONSOLIDATION = ([0.6, 0.2, 0.7, 0.3, 0.5], "HighNodeUtilization", {"thresholds": {"cpu": 40}})
CASES = {
    "hotspots": Case("Overutilized nodes", [0.85, 0.2, 0.8, 0.35, 0.9], "LowNodeUtilization", HOTSPOTS),
    "packing": Case(
        "Consolidation, under a packing profile", *CONSOLIDATION, {"profiles": [{"pluginConfig": [PACKING]}]}
    ),
    "spreading": Case("Consolidation, under the default profile", *CONSOLIDATION),
}


def node_of(pod: Object) -> str:
    return str(pod["spec"].get("nodeName", ""))


def settle(cluster: Cluster, quiet_seconds: float = 0, one_pass: Process | None = None) -> dict[str, Object]:
    """Plays the kubelets until the pass is over and nothing changes. Returns every pod seen, as last seen, by uid."""
    replicas = sum(each["spec"]["replicas"] for each in cluster.api.items("ReplicaSet", namespace="default"))
    seen: dict[str, Object] = {}
    last_busy = time.monotonic()

    def is_settled() -> bool:
        nonlocal last_busy
        is_passing = one_pass and one_pass.running()
        pods = {pod["metadata"]["uid"]: pod for pod in cluster.api.items("Pod", namespace="default")}
        staying = [pod for pod in pods.values() if "deletionTimestamp" not in pod["metadata"]]
        # Evicted pods linger until their replacements have been tried, as they do under a usual grace period.
        tried = len(staying) == replicas and all(node_of(pod) or condition(pod, "PodScheduled") for pod in staying)
        waits_for_kubelet = any(node_of(pod) and not is_serving(pod) for pod in pods.values())
        if tried and waits_for_kubelet:
            Kubelet(cluster.api).step()
        is_busy = is_passing or not tried or waits_for_kubelet or not pods.keys() <= seen.keys()
        seen.update(pods)
        if is_busy:
            last_busy = time.monotonic()
        return not is_busy and time.monotonic() - last_busy >= quiet_seconds

    wait_for("the cluster to settle", is_settled, timeout=400)
    if one_pass and one_pass.popen.returncode != 0:
        sys.exit(one_pass.log()[-2000:])
    return seen


def count_waste(before: list[Object], seen: dict[str, Object], after: list[Object]) -> tuple[int, int]:
    """How many of a round's evictions were wasted, and how many it had."""
    old, left = ({pod["metadata"]["uid"] for pod in pods} for pods in (before, after))
    sources = [node_of(pod) for uid, pod in seen.items() if uid not in left]
    return sum(node_of(pod) in ("", *sources) for uid, pod in seen.items() if uid not in old), len(sources)


def count_nodes(cluster: Cluster, case: Case) -> int:
    """Those that are overutilized, or for a consolidation those that are empty."""
    used: Counter[str] = Counter()
    for pod in cluster.api.items("Pod", namespace="default"):
        used[node_of(pod)] += cpu_of(pod)
    percents = [
        100 * used[each["metadata"]["name"]] / millicores(each["status"]["allocatable"]["cpu"])
        for each in cluster.api.items("Node")
    ]
    return sum(each > OVER_PERCENT if case.args is HOTSPOTS else each == 0 for each in percents)


def budgets_are_counted(cluster: Cluster) -> bool:
    statuses = [each["status"] for each in cluster.api.items("PodDisruptionBudget", namespace="default")]
    return all(0 < status["currentHealthy"] == status["expectedPods"] for status in statuses)


def rebalance(cluster: Cluster, case: Case, objects: list[Object], mode: str, descheduler: str = "") -> str:
    """Runs the rounds on an empty cluster, and returns a cell of the table."""
    load(cluster, objects)
    cluster.start_controllers()
    settle(cluster)
    wait_for("the budgets' status", lambda: budgets_are_counted(cluster))
    at_first, pods = count_nodes(cluster, case), cluster.api.items("Pod", namespace="default")

    document = policy(case.strategy, case.args)
    document["profiles"][0]["pluginConfig"].append({"name": "DefaultEvictor", "args": {"nodeFit": True}})
    kubeconfig = cluster.plane.admin_kubeconfig
    flags = [f"--policy-config-file={cluster.write('policy.json', document)}", f"--kubeconfig={kubeconfig}"]
    config = f"--config={cluster.scheduler_config(kubeconfig, **case.config)}"
    commands = {
        "descheduler": [descheduler, "--secure-port=0"],
        "unverified": [BINARY, "rebalance", "--apply", "--no-verify"],
        "predicted": [BINARY, "rebalance", "--apply", config],
    }
    if mode == "steered":
        cluster.start_daemon(config, *flags, "--descheduling-interval=1s").wait_until_working()
    else:
        cluster.start_kube_scheduler(**case.config)

    rounds: list[tuple[int, int]] = []
    while len(rounds) < ROUNDS and (not rounds or rounds[-1][1] > 0):
        if mode == "steered":
            seen = settle(cluster, quiet_seconds=4)
        else:
            cluster.processes.append(Process([*commands[mode], *flags], cluster.new_path("pass.log")))
            seen = settle(cluster, one_pass=cluster.processes[-1])
        before, pods = pods, cluster.api.items("Pod", namespace="default")
        rounds.append(count_waste(before, {pod["metadata"]["uid"]: pod for pod in before} | seen, pods))
        wait_for("the budgets' status", lambda: budgets_are_counted(cluster) or not all(map(node_of, pods)))
    wasted, evicted = map(sum, zip(*rounds))
    at_last = count_nodes(cluster, case)
    outcome = f"{at_last} of {at_first} still over" if case.args is HOTSPOTS else f"{at_last - at_first} emptied"
    return f"{wasted} of {evicted} wasted, {outcome}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--modes", nargs="+", choices=MODES, default=MODES)
    parser.add_argument("--descheduler", metavar="PROGRAM", help="adds a column for this build of the descheduler")
    parser.add_argument("--nodes", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    modes = ["descheduler", *args.modes] if args.descheduler else args.modes
    print_head("Cluster", *(mode.capitalize() for mode in modes))
    for case in (CASES[name] for name in args.cases):
        objects, cells = uneven_cluster(args.nodes, case.loads, args.seed), []
        for mode in modes:
            with new_cluster() as cluster:
                cells.append(rebalance(cluster, case, objects, mode, args.descheduler))
        print_row(case.title, *cells)


if __name__ == "__main__":
    main()
