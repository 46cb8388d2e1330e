"""Holds `check` and `drill` to where Kubernetes' own controllers ended. See README.md."""

import gzip
import json
import os
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parent
BINARY = os.environ.get("STOWAGE", FOLDER.parents[1] / "build/stowage")
CASES = {
    case["name"]: case
    for path in sorted((FOLDER / "controllers").glob("*.json.gz"))
    for case in json.loads(gzip.decompress(path.read_bytes()))["rehearsals"]
}
COUNTS = "kind", "name", "replicas", "running"


def rows(entries, *fields):
    return sorted([entry[field] for field in fields] for entry in entries)


def comparable(answer):
    """Which of a workload's pods is left blocked is a race, so only their nodes are compared."""
    if "drills" in answer:
        return sorted(
            (each["nodes"], rows(each["workloads"], *COUNTS), rows(each["blocked"], "node"))
            for each in answer["drills"]
        )
    return rows(answer["workloads"], "kind", "name", "result", "replicas", "updated"), rows(
        answer["displaced"], *COUNTS
    )


def play(case, folder, cluster=None):
    argv = [BINARY, *case["command"], *case["flags"], "-o", "json"]
    for flag, document in {"filename": cluster or case["cluster"], "release": case["release"]}.items():
        if document:
            (folder / flag).write_text(json.dumps(document))
            argv.append(f"--{flag}={folder / flag}")
    result = subprocess.run(argv, capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout), result.returncode


@pytest.mark.parametrize("name", CASES)
def test_the_model_ends_where_the_controllers_did(name, tmp_path):
    expected = CASES[name]["expected"]
    answer, status = play(CASES[name], tmp_path)
    assert comparable(answer) == comparable(expected)

    stalled = [each for each in answer.get("workloads", []) if each["result"] != "completes"]
    for ours, theirs in zip(answer.get("drills", []), expected.get("drills", []), strict=True):
        stalled += ours["workloads"] + ours["blocked"]
        budgets = {budget for each in theirs["blocked"] for budget in each["budgets"] or [None]}
        assert {each["budget"] for each in ours["blocked"]} <= budgets
    assert all(each["reason"] for each in stalled)
    assert status == bool(stalled)


@pytest.mark.parametrize(
    "name, kind",
    [
        ("quota-pods-none-spare", "ResourceQuota"),
        ("limit-range-over-max", "LimitRange"),
        ("drain-budget-allows-none", "PodDisruptionBudget"),
        ("drain-job-no-retries", "Job"),
    ],
)
def test_a_model_that_misses_a_kind_is_found_out(name, kind, tmp_path):
    cluster = CASES[name]["cluster"]
    without = cluster | {"items": [each for each in cluster["items"] if each["kind"] != kind]}
    assert comparable(play(CASES[name], tmp_path, without)[0]) != comparable(CASES[name]["expected"])
