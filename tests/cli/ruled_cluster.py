"""Seeded clusters with every kind of rule, and a replay of plans that shares no code with the program."""

import random
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
RULES = (
    "plain plain gpu selector tolerates port host-anti zone-anti affinity spread budget frozen volume "
    "bare scratch gang claim"
).split()
Object = dict[str, Any]


@dataclass
class Node:
    name: str
    zone: str
    room: dict[str, int]  # "devices" are those of a ResourceSlice.
    is_ssd: bool
    is_tainted: bool
    is_cordoned: bool


@dataclass
class App:
    name: str
    rule: str
    needs: dict[str, int]
    minimum: int = 0  # Of a gang.
    pods: dict[str, Node | None] = field(default_factory=dict)

    def nodes(self) -> list[Node]:
        return [node for node in self.pods.values() if node]


def made(api_version: str, kind: str, name: str, **fields: Any) -> Object:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


class RuledCluster:
    def __init__(self, seed: int, with_pending: bool = False, nodes: int = 12) -> None:
        rng = random.Random(seed)
        self.nodes: dict[str, Node] = {}
        for i in range(nodes):
            room = {
                "cpu": rng.choice([12, 16]),
                "memory": 24,
                "nvidia.com/gpu": 4 * (i % 2),
                "devices": 3 * (i % 3 > 0),
            }
            self.nodes[f"n{i}"] = Node(f"n{i}", "abc"[i % 3], room, rng.random() < 0.6, i == 4, i == 7)
        self.apps: list[App] = []
        for rule in RULES * (nodes // 12):
            self._add_app(rng, rule, rng.randint(1, 4 if with_pending else 3), 1 if rule in ("bare", "scratch") else 3)
        for rule in ["gang", *rng.sample(["plain", "gpu", "claim", "spread", "host-anti", "port"], 3)] * with_pending:
            app = App(f"new-{rule}", rule, self._needs(rng, rule, rng.randint(8, 11), 2), minimum=2)
            app.pods = {f"{app.name}-{i}": None for i in range(2)}
            self.apps.append(app)

    @staticmethod
    def _needs(rng: random.Random, rule: str, cpu: int, cards: int) -> dict[str, int]:
        extra = {"gpu": {"nvidia.com/gpu": cards}, "claim": {"devices": cards}}.get(rule, {})
        return {"cpu": cpu, "memory": rng.randint(1, 5), **extra}

    def _add_app(self, rng: random.Random, rule: str, cpu: int, replicas: int) -> None:
        app = App(f"{rule}-{len(self.apps)}", rule, self._needs(rng, rule, cpu, 1), minimum=rng.choice([2, 3]))
        self.apps.append(app)
        for i in range(replicas):
            if fitting := [node for node in self.nodes.values() if not self.refusal(app, node)]:
                app.pods[f"{app.name}-{i}"] = rng.choice(fitting)

    def refusal(self, app: App, node: Node) -> str | None:
        residents = [other for other in self.apps for place in other.nodes() if place is node]
        zones = Counter(place.zone for place in app.nodes())
        broken = {
            "selector": not node.is_ssd,
            "port": any(other.rule == "port" for other in residents),
            "host-anti": node in app.nodes(),
            "zone-anti": node.zone in zones,
            "affinity": all(place.zone != node.zone for place in self.apps[0].nodes()),
            "spread": zones[node.zone] > min(zones[zone] for zone in "abc"),
            "volume": node.zone != "b",
        }
        if node.is_cordoned or (node.is_tainted and app.rule != "tolerates"):
            return "a cordon or a taint"
        for resource, need in app.needs.items():
            if need + sum(other.needs.get(resource, 0) for other in residents) > node.room[resource]:
                return resource
        return app.rule if broken.get(app.rule) else None

    def faults_in(self, plan: Object) -> list[str]:
        faults, moved = [], set()
        app_of = {f"default/{pod}": (app, pod) for app in self.apps for pod in app.pods}
        in_wave: Counter[tuple[str, int]] = Counter()
        for move in plan["moves"]:
            app, pod = app_of[move["pod"]]
            in_wave[app.name, move["wave"]] += 1
            most = {"bare": 0, "scratch": 0, "frozen": 0, "budget": 1, "gang": len(app.nodes()) - app.minimum}
            if in_wave[app.name, move["wave"]] > most.get(app.rule, len(app.pods)):
                faults.append(f"{pod} may not go in wave {move['wave']}")
            if pod in moved or app.pods[pod] is not self.nodes[move["from"]] or move["to"] in plan["cordons"]:
                faults.append(f"{pod} moves twice, from another node, or to a cordon")
            moved.add(pod)
            faults += self._bind(app, pod, move["to"])
        for placement in plan.get("placements", []):
            app, pod = app_of[placement["pod"]]
            faults += [f"{pod} was not pending"] if app.pods[pod] else self._bind(app, pod, placement["node"])
        for app in self.apps:
            if app.name == "new-gang" and 0 < len(app.nodes()) < app.minimum:
                faults.append("a gang is placed in part")
            faults += [f"{node.name} is not empty" for node in app.nodes() if node.name in plan.get("freed", [])]
        return faults

    def _bind(self, app: App, pod: str, name: str) -> list[str]:
        app.pods[pod] = None
        refusal = self.refusal(app, self.nodes[name])
        app.pods[pod] = self.nodes[name]
        return [f"{pod} cannot go to {name}: {refusal}"] if refusal else []

    def objects(self) -> list[Object]:
        items = [made("resource.k8s.io/v1", "DeviceClass", "gpu", spec={})]
        for node in self.nodes.values():
            items += self._node_objects(node)
        devices_used: Counter[str] = Counter()
        for app in self.apps:
            items += self._app_objects(app)
            for name, place in app.pods.items():
                pod = made("v1", "Pod", name, spec=self._pod_spec(app))
                pod["metadata"]["labels"] = {"app": app.name}
                if app.rule == "gang":
                    pod["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] = app.name
                if app.rule != "bare":
                    pod["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": app.name, "controller": True}]
                if place:
                    pod["spec"]["nodeName"] = place.name
                if place and app.rule == "claim":
                    items.append(self._held_claim(pod, place, devices_used[place.name]))
                    devices_used[place.name] += 1
                items.append(pod)
        return items

    @staticmethod
    def _node_objects(node: Node) -> list[Object]:
        room = {name: str(amount) for name, amount in node.room.items() if name != "devices"}
        taints = [{"key": "spot", "effect": "NoSchedule"}] * node.is_tainted
        spec = {"unschedulable": node.is_cordoned, "taints": taints}
        result = made("v1", "Node", node.name, spec=spec, status={"allocatable": {**room, "pods": "110"}})
        result["metadata"]["labels"] = {HOST: node.name, ZONE: node.zone, "disk": "ssd" if node.is_ssd else "hdd"}
        devices = {
            "driver": "gpu.example.com",
            "nodeName": node.name,
            "pool": {"name": node.name, "generation": 1, "resourceSliceCount": 1},
            "devices": [{"name": f"gpu-{i}"} for i in range(node.room["devices"])],
        }
        return [result, made("resource.k8s.io/v1", "ResourceSlice", node.name, spec=devices)]

    @staticmethod
    def _claim_spec(count: int) -> Object:
        return {"devices": {"requests": [{"name": "r", "exactly": {"deviceClassName": "gpu", "count": count}}]}}

    def _held_claim(self, pod: Object, node: Node, device: int) -> Object:
        name = pod["metadata"]["name"]
        pod["status"] = {"resourceClaimStatuses": [{"name": "gpus", "resourceClaimName": name}]}
        result = {"request": "r", "driver": "gpu.example.com", "pool": node.name, "device": f"gpu-{device}"}
        term = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node.name]}]}
        status = {
            "reservedFor": [{"resource": "pods", "name": name}],
            "allocation": {"devices": {"results": [result]}, "nodeSelector": {"nodeSelectorTerms": [term]}},
        }
        claim = made("resource.k8s.io/v1", "ResourceClaim", name, spec=self._claim_spec(1), status=status)
        claim["metadata"] |= {"uid": name, "ownerReferences": [{"kind": "Pod", "name": name, "controller": True}]}
        return claim

    def _app_objects(self, app: App) -> list[Object]:
        if app.rule in ("budget", "frozen"):
            spec = {"selector": {"matchLabels": {"app": app.name}}, "maxUnavailable": int(app.rule == "budget")}
            return [made("policy/v1", "PodDisruptionBudget", app.name, spec=spec)]
        if app.rule == "gang":
            return [made("scheduling.x-k8s.io/v1alpha1", "PodGroup", app.name, spec={"minMember": app.minimum})]
        if app.rule == "claim":
            spec = {"spec": self._claim_spec(app.needs["devices"])}
            return [made("resource.k8s.io/v1", "ResourceClaimTemplate", app.name, spec=spec)]
        if app.rule != "volume":
            return []
        term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": ["b"]}]}
        modes = {"accessModes": ["ReadWriteMany"]}
        claim = made("v1", "PersistentVolumeClaim", app.name, spec={"volumeName": app.name, **modes})
        claim["metadata"]["annotations"] = {"pv.kubernetes.io/bind-completed": "yes"}
        volume: Object = {"nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}, **modes}
        volume["claimRef"] = {"namespace": "default", "name": app.name}
        return [claim, made("v1", "PersistentVolume", app.name, spec=volume)]

    def _pod_spec(self, app: App) -> Object:
        def term(other: App, key: str) -> Object:
            return {"labelSelector": {"matchLabels": {"app": other.name}}, "topologyKey": key}

        requests = {name: str(amount) for name, amount in app.needs.items() if name != "devices"}
        ports = [{"containerPort": 80, "hostPort": 80}] * (app.rule == "port")
        spread = {"maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", **term(app, ZONE)}
        rules: dict[str, Object] = {
            "selector": {"nodeSelector": {"disk": "ssd"}},
            "tolerates": {"tolerations": [{"key": "spot", "operator": "Exists"}]},
            "host-anti": {"affinity": {"podAntiAffinity": {REQUIRED: [term(app, HOST)]}}},
            "zone-anti": {"affinity": {"podAntiAffinity": {REQUIRED: [term(app, ZONE)]}}},
            "affinity": {"affinity": {"podAffinity": {REQUIRED: [term(self.apps[0], ZONE)]}}},
            "spread": {"topologySpreadConstraints": [spread]},
            "volume": {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": app.name}}]},
            "scratch": {"volumes": [{"name": "data", "emptyDir": {}}]},
            "claim": {"resourceClaims": [{"name": "gpus", "resourceClaimTemplateName": app.name}]},
        }
        container = {"name": "main", "ports": ports, "resources": {"requests": requests}}
        return {"containers": [container], **rules.get(app.rule, {})}
