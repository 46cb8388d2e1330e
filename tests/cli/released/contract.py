"""What releases have promised, as facts of one line each. See README.md in this folder."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
RECORDING = os.environ.get("STOWAGE_RECORD_RELEASE") == "1"

# Objects whose keys are data, such as the numbers of cores.
MAPS = {"cpus", "cores", "scores", "requests", "percent", "thresholds", "targetThresholds"}
MAPS |= {"runningcontainer", "devrequests", "allocatefrom"}
TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}


def fields(value: Any, path: str = "") -> Iterator[str]:
    """Each path in a JSON value with its type, as in ".moves[].wave number"."""
    yield f"{path or '.'} {TYPES.get(type(value), 'null')}"
    if isinstance(value, dict):
        is_map = path.rsplit(".", 1)[-1].removesuffix("[]") in MAPS
        for key, member in value.items():
            yield from fields(member, f"{path}.{'*' if is_map else key}")
    elif isinstance(value, list) and path != ".notes":  # Any note may go.
        for item in value:
            yield from fields(item, f"{path}[]")


def annotation_fields(annotations: Mapping[str, str]) -> Iterator[str]:
    """The fields of each annotation that holds a JSON object, after its key."""
    for key, text in annotations.items():
        if text.startswith("{"):
            yield from (f"{key} {field}" for field in fields(json.loads(text)))


def broken_promises(name: str, facts: Iterable[str]) -> list[str]:
    """The lines of the file `name` that are not among `facts`. Recording adds lines, and never takes one away."""
    path, seen = FOLDER / name, set(facts)
    if RECORDING:
        earlier = path.read_text().splitlines() if path.exists() else []
        path.write_text("".join(f"{line}\n" for line in sorted(seen.union(earlier))))
    promised = path.read_text().splitlines()
    assert promised, f"{path} is empty"
    return [line for line in promised if line not in seen]
