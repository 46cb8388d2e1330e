"""A seeded cluster of ReplicaSets with the usual rules, whose nodes are unevenly loaded."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from harness.api import Object
from harness.objects import HOSTNAME, ZONE, budget, make, node, workload

ZONES = ["zone-a", "zone-b", "zone-c"]
RULES = ["none", "none", "none", "spread", "apart", "rather apart", "ssd"]


@dataclass
class Host:
    name: str
    cores: int
    labels: dict[str, str]
    millicores_to_fill: float
    apps: set[str] = field(default_factory=set)


def spec_of(rule: str, app: str) -> Object:
    own: Object = {"labelSelector": {"matchLabels": {"app": app}}}
    by_host = {"topologyKey": HOSTNAME, **own}
    by_zone = {"topologyKey": ZONE, "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **own}
    preferred = {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": by_host}]}
    specs: dict[str, Object] = {
        "none": {},
        "spread": {"topologySpreadConstraints": [by_zone]},
        "apart": {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [by_host]}}},
        "rather apart": {"affinity": {"podAntiAffinity": preferred}},
        "ssd": {"nodeSelector": {"disk": "ssd"}},
    }
    return specs[rule]


def allows(rule: str, app: str, host: Host, by_zone: Counter[str]) -> bool:
    if rule == "spread":
        return by_zone[host.labels[ZONE]] == min(by_zone[zone] for zone in ZONES)
    if rule == "apart":
        return app not in host.apps
    return rule != "ssd" or host.labels["disk"] == "ssd"


def make_app(app: str, hosts: list[Host], chance: random.Random) -> list[Object]:
    """Its bound pods, the ReplicaSet that will adopt them, and for one app in three a budget."""
    rule, millicores = chance.choice(RULES), chance.choice([200, 250, 300, 500, 750, 1000])
    owner = workload("ReplicaSet", app, 0, f"{millicores}m", f"{millicores * chance.randint(2, 4)}Mi")
    template = owner["spec"]["template"]
    template["spec"] |= spec_of(rule, app)
    pods: list[Object] = []
    by_zone: Counter[str] = Counter()
    for i in range(chance.choice([2, 3, 4, 6, 9, 12, 18])):
        fitting = [host for host in hosts if host.millicores_to_fill >= millicores and allows(rule, app, host, by_zone)]
        if not fitting:
            break
        host = chance.choices(fitting, [each.millicores_to_fill for each in fitting])[0]
        host.millicores_to_fill -= millicores
        host.apps.add(app)
        by_zone[host.labels[ZONE]] += 1
        pods.append(make("Pod", f"{app}-{i}", {"app": app}, spec={**template["spec"], "nodeName": host.name}))
    owner["spec"]["replicas"] = len(pods)
    budgets = [budget(app, maxUnavailable="25%")] if chance.randrange(3) == 0 else []
    return [*pods, owner, *budgets] if pods else []


def uneven_cluster(nodes: int, loads: Sequence[float], seed: int) -> list[Object]:
    """The nodes take turns at `loads`, each of which is a share of a node's CPU that its pods nearly reach."""
    chance = random.Random(seed)
    hosts = []
    for i in range(nodes):
        cores, labels = chance.choice([4, 8, 8, 16]), {ZONE: ZONES[i % 3], "disk": chance.choice(["ssd", "hdd"])}
        hosts.append(Host(f"node-{i:03}", cores, labels, 1000 * cores * loads[i % len(loads)]))
    objects = [node(host.name, str(host.cores), f"{4 * host.cores}Gi", host.labels) for host in hosts]
    while any(host.millicores_to_fill >= 250 for host in hosts):
        objects += make_app(f"app-{len(objects)}", hosts, chance)
    return objects
