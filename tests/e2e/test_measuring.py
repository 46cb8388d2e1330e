"""The scripts of bench/ that need a control plane, on tiny clusters. Nothing here judges a speed."""

import re
import subprocess
import sys

import race
import race_clusters
import rebalancing
from harness.api import path_of
from harness.objects import node, pod
from harness.system import ROOT
from measuring import schedule
from uneven_cluster import uneven_cluster


def test_a_race_prints_its_rows():
    argv = [sys.executable, "-B", ROOT / "bench/race.py", "decide", "tenants", "--nodes=12"]
    rows = subprocess.check_output(argv, text=True, timeout=240).splitlines()
    ratio = re.fullmatch(r"\| `tenants`.* \| [\d,.]+ \| [\d,.]+ \| ([\d,.]+) \|", rows[2])[1]
    assert rows[3:] == [f"| Geometric mean |  |  | {ratio} |"]


def test_a_live_race_waits_for_the_last_bind(cluster):
    cluster.api.create(node("a"), *(pod(f"web-{i}") for i in range(20)))
    version = cluster.api.call("GET", "/api/v1/pods?limit=1")["metadata"]["resourceVersion"]
    race.wait_for_binds(cluster, cluster.run(kubeconfig=cluster.plane.admin_kubeconfig), 20, version)
    assert len(cluster.placements()) == 20


def test_the_claims_of_the_race_are_valid_and_fit(plane):
    objects = race_clusters.claims(12)
    for each in objects:
        plane.api.call("POST", path_of(each["kind"]) + "?dryRun=All", each)
    assert len(schedule(objects)["placements"]) == 24


def test_rebalancing_counts_what_the_cluster_did(cluster):
    case = rebalancing.CASES["hotspots"]
    cell = rebalancing.rebalance(cluster, case, uneven_cluster(3, [0.9, 0.1, 0.1], seed=1), "predicted")
    assert cell == f"0 of {len(cluster.events(case.strategy))} wasted, 0 of 1 still over"


def test_a_replacement_is_wasted_on_any_source_or_if_pending():
    def pods(**nodes):
        return {uid: {"metadata": {"uid": uid}, "spec": {"nodeName": node}} for uid, node in nodes.items()}

    evicted, stays = pods(a="hot", b="hot", c="hot", d="warm"), pods(e="hot")
    new = pods(same="hot", other_source="warm", pending="", useful="idle")
    before, after = [*(evicted | stays).values()], [*(stays | new).values()]
    assert rebalancing.count_waste(before, evicted | stays | new, after) == (3, 4)
