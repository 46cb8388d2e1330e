"""Two replicas of `run --policy`, under churn, through balancers that misbehave at random.

SOAK_SEED and SOAK_SECONDS choose the run. The seed fixes the faults and the churn, but not how they interleave with
the work.
"""

import itertools
import os
import random
import re
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from harness.api import ApiError, path_of
from harness.audit import Audit, cpu_of
from harness.objects import budget, make, node, pod, workload
from harness.rebalancing import is_serving, policy_flag
from harness.stowage import IMPATIENT
from harness.system import wait_for

SEED, SECONDS = int(os.environ.get("SOAK_SEED", "1")), int(os.environ.get("SOAK_SECONDS", "30"))
NODES, NODE_CPU, REPLICAS, MOST_LOOSE_PODS = 6, 4000, 6, 24
APPS = ("web", "api")
STEP = 0.25
TIMEOUTS = {name: os.environ.get(name, seconds) for name, seconds in IMPATIENT.items()}


class Replica:
    """It is started again when it exits, as a kubelet would."""

    def __init__(self, cluster, policy):
        self.balancer = cluster.start_balancer()
        kubeconfig = cluster.kubeconfig("both", server=self.balancer.url)
        flags = (policy, "--descheduling-interval=2s", "--wave-timeout=10s")
        election = {"leaderElect": True, "resourceName": "stowage-both"}
        self.start = lambda: cluster.run(*flags, kubeconfig=kubeconfig, env=TIMEOUTS, leaderElection=election)
        self.daemon, self.started, self.exits = self.start(), time.monotonic(), []

    def keep_running(self):
        if not self.daemon.running():
            self.exits.append(self.daemon.popen.returncode)
            self.daemon, self.started = self.start(), time.monotonic()

    def heal(self):
        self.balancer.delay, self.balancer.refuses = 0, False

    def disturb(self, dice):
        """Returns the fault's name."""
        self.heal()
        fault = dice.choice(["none", "delay", "drop", "freeze", "refuse"])
        share, delay, picker = dice.choice([0.2, 0.5, 1]), dice.uniform(0.1, 2), random.Random(dice.random())
        links = [link for link in list(self.balancer.links) if picker.random() < share]
        self.balancer.delay = delay if fault == "delay" else 0
        self.balancer.refuses = fault == "refuse"
        for link in links:
            if fault == "freeze":
                link.freeze()
            elif fault in ("drop", "refuse"):
                link.drop()
        return fault

    def memory(self):
        with suppress(OSError, TypeError):  # It may just have exited.
            kib = re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.daemon.popen.pid}/status").read_text())[1]
            role = "leader" if "Leading" in self.daemon.log() else "standby"
            return f"{role} {int(kib) / 1024:.1f} MiB at the age of {time.monotonic() - self.started:.0f} s"
        return "not running"


class Churn:
    """Loose pods ask for more than there is, so room that is given twice shows. Some of them preempt others."""

    def __init__(self, api):
        self.api, self.serial, self.loose = api, itertools.count(), []
        self.nodes = [self.add_node() for _ in range(NODES)]

    def add_node(self):
        self.api.create(node(name := f"n{next(self.serial)}", cpu=f"{NODE_CPU}m"))
        return name

    def step(self, dice, most_pods):
        while len(self.loose) >= most_pods:
            with suppress(ApiError):  # It may have been preempted.
                self.api.delete("Pod", self.loose.pop(dice.randrange(len(self.loose))))
        spec = {"priorityClassName": "high"} if dice.random() < 0.1 else {}
        self.loose.append(f"p{next(self.serial)}")
        self.api.create(pod(self.loose[-1], cpu=dice.choice(["300m", "700m", "1", "2"]), **spec))
        if dice.random() < 0.03:
            self.api.delete("Node", self.nodes.pop(dice.randrange(NODES)))
            self.nodes.append(self.add_node())

    def evict_strays(self):
        """The pods of deleted nodes go as their budgets allow."""
        for each in self.api.items("Pod", "fieldSelector=spec.nodeName!="):
            if each["spec"]["nodeName"] not in self.nodes:
                name = each["metadata"]["name"]
                eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
                with suppress(ApiError):
                    self.api.call("POST", path_of("Pod", name) + "/eviction", eviction)


def pending_pods_that_fit(api, nodes):
    pods, used = api.items("Pod"), Counter()
    for each in pods:
        used[each["spec"].get("nodeName")] += cpu_of(each)
    room = max(NODE_CPU - used[name] for name in nodes)
    return [each["metadata"]["name"] for each in pods if "nodeName" not in each["spec"] and cpu_of(each) <= room]


def test_soak(cluster):
    api, dice = cluster.api, random.Random(SEED)
    cluster.start_controllers()
    cluster.start_kubelet()
    audit = Audit(cluster, NODE_CPU, dict.fromkeys(APPS, REPLICAS - 1))
    churn = Churn(api)
    api.create(make("PriorityClass", "high", value=100))
    for app in APPS:
        api.create(workload("ReplicaSet", app, REPLICAS, cpu="300m", priorityClassName="high"))
        api.create(budget(app, minAvailable=REPLICAS - 1))
    # The scheduler spreads what this policy packs, and the churn undoes both, so there is always something to move.
    policy = policy_flag(cluster, "HighNodeUtilization", {"thresholds": {"cpu": 60}})
    replicas = [Replica(cluster, policy) for _ in range(2)]
    wait_for("the apps", lambda: sum(map(is_serving, api.items("Pod"))) == REPLICAS * len(APPS), timeout=120)
    wait_for("an eviction", lambda: cluster.events("HighNodeUtilization"), timeout=120)
    print(f"seed {SEED}, {SECONDS} s; memory at the start: {[each.memory() for each in replicas]}")

    faults, steps, started = Counter(), int(SECONDS / STEP), time.monotonic()
    for step in range(steps):
        churn.step(dice, MOST_LOOSE_PODS if step // 60 % 2 else 2)  # Only a cluster with room is rebalanced.
        for each in replicas:
            each.keep_running()
            if step % 12 == 0:
                faults[each.disturb(dice)] += 1
            if step == min(steps // 4, 200) and "Leading" in each.daemon.log():
                each.daemon.kill()
        if step % 4 == 0:
            churn.evict_strays()
        if step % 480 == 479:
            print(f"memory after {time.monotonic() - started:.0f} s: {[each.memory() for each in replicas]}")
        time.sleep(max(0, started + (step + 1) * STEP - time.monotonic()))

    def has_settled():
        for each in replicas:
            each.heal()  # What is frozen stays so.
            each.keep_running()
        churn.evict_strays()
        return not pending_pods_that_fit(api, churn.nodes)

    api.create(pod("last", cpu="0"))  # It fits anywhere, so someone must still be working.
    wait_for("no Pending pod that fits", has_settled, timeout=120)
    audit.stop()
    exits = [status for each in replicas for status in each.exits]
    counts = {reason: len(cluster.events(reason)) for reason in ("HighNodeUtilization", "Preempted")}
    print(f"memory at the end: {[each.memory() for each in replicas]}")
    print(f"{audit.binds} binds, events {counts}, faults {dict(faults)}, exits {exits}")
    assert audit.faults == []
    assert cluster.overcommitted_nodes() == []
    assert audit.binds > REPLICAS * len(APPS)
    assert set(exits) <= {3, -9}
