"""What the scripts here share. `harness` is a link to that of the end-to-end tests."""

import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.api import Object
from harness.cluster import Cluster
from harness.control_plane import ControlPlane
from harness.stowage import BINARY, stowage

MAKE_DUMP = Path(BINARY).with_name("make_dump")


def is_pending(obj: Object) -> bool:
    return obj["kind"] == "Pod" and not obj["spec"].get("nodeName")


def schedule(objects: list[Object], *flags: str, runs: int = 1) -> Object:
    """The JSON of `stowage schedule`, from the run with the median time."""
    answers: list[Object] = []
    with tempfile.NamedTemporaryFile("w") as dump:
        dump.write(json.dumps(objects))
        dump.flush()
        for _ in range(runs):
            result = stowage("schedule", "-f", dump.name, "-o", "json", *flags)
            if result.returncode != 0:
                sys.exit(result.stderr)
            answers.append(json.loads(result.stdout))
    return sorted(answers, key=lambda answer: float(answer["stats"]["decideSeconds"]))[runs // 2]


@contextmanager
def new_cluster() -> Iterator[Cluster]:
    """An empty cluster on a control plane of its own."""
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(ControlPlane(Path(folder)), Path(folder))
        try:
            cluster.plane.start()
            yield cluster
        finally:
            cluster.stop()
            cluster.plane.stop()


def load(cluster: Cluster, objects: list[Object]) -> None:
    """Creates the objects kind by kind, in the order in which the kinds first come."""
    for kind in dict.fromkeys(each["kind"] for each in objects):
        cluster.api.create_many(each for each in objects if each["kind"] == kind)


def rounded(figure: float) -> str:
    """To three significant digits, since no figure here is steadier than that."""
    return f"{float(f'{figure:.3g}'):,.10g}"


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_head(*titles: str) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|", flush=True)
