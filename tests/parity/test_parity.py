"""Holds $STOWAGE, else build/stowage, to answers recorded from kube-scheduler and the descheduler. See README.md."""

import gzip
import json
import os
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parent
BINARY = os.environ.get("STOWAGE", FOLDER.parents[1] / "build/stowage")
STRATEGIES = {
    "HighNodeUtilization",
    "LowNodeUtilization",
    "RemoveDuplicates",
    "RemoveFailedPods",
    "RemovePodsHavingTooManyRestarts",
    "RemovePodsViolatingInterPodAntiAffinity",
    "RemovePodsViolatingNodeAffinity",
    "RemovePodsViolatingNodeTaints",
    "RemovePodsViolatingTopologySpreadConstraint",
}


def cases_of(program):
    return sorted(path.name.removesuffix(".json.gz") for path in (FOLDER / program).glob("*.json.gz"))


def read_case(program, name):
    return json.loads(gzip.decompress((FOLDER / program / f"{name}.json.gz").read_bytes()))


@pytest.fixture
def stowage(tmp_path):
    """Runs a command for its JSON. Each keyword is a flag that takes a file, with the file's content."""

    def call(*args, **documents):
        for flag, document in documents.items():
            (tmp_path / flag).write_text(json.dumps(document))
        argv = [BINARY, *args, "-o", "json", *(f"--{flag}={tmp_path / flag}" for flag in documents)]
        result = subprocess.run(argv, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return call


def comparable(scores, message=None, preemption=None):
    """kube-scheduler does not score a lone feasible node, and a plugin that it skips gives no points."""
    points = {
        node: {plugin: score for plugin, score in by_plugin.items() if score and len(scores) > 1}
        for node, by_plugin in scores.items()
    }
    return {"scores": points, "message": message, "preemption": preemption}


def ours(explained):
    feasible = [each for each in explained["nodes"] if each["feasible"]]
    assert [each["total"] for each in feasible] == [sum(each["scores"].values()) for each in feasible]
    preemption = explained.get("preemption")
    return comparable(
        {each["node"]: each["scores"] for each in feasible},
        explained.get("message"),
        preemption and {key: preemption[key] for key in ("node", "victims")},
    )


def explain(stowage, case):
    """Our answers and kube-scheduler's, by pod."""
    explained = stowage("explain", filename=case["cluster"], config=case["config"])["pods"]
    theirs = {pod: comparable(**{"scores": {}, **answer}) for pod, answer in case["expected"].items()}
    return {each["pod"]: ours(each) for each in explained}, theirs


def rebalance(stowage, case):
    """Our answer and the descheduler's."""
    flags = "--no-verify", "--now=2027-01-01T00:00:00Z"  # Later than every pod's start, as it was when recorded.
    plan = stowage("rebalance", *flags, filename=case["cluster"], policy=case["policy"])
    plan["evicted"] = [move["pod"] for move in plan["moves"]]
    return {field: sorted(plan[field]) for field in case["expected"]}, case["expected"]


@pytest.mark.parametrize("name", cases_of("kube-scheduler"))
def test_explain_gives_kube_schedulers_nodes_scores_messages_and_victims(stowage, name):
    actual, expected = explain(stowage, read_case("kube-scheduler", name))
    assert actual.keys() == expected.keys()
    for pod, answer in expected.items():
        assert actual[pod] == answer, pod


@pytest.mark.parametrize("name", cases_of("descheduler"))
def test_an_unverified_plan_evicts_what_the_descheduler_did(stowage, name):
    actual, expected = rebalance(stowage, read_case("descheduler", name))
    assert actual == expected


def test_the_cases_cover_every_kind_of_answer_and_the_strategies():
    answers = [
        answer
        for name in cases_of("kube-scheduler")
        for answer in read_case("kube-scheduler", name)["expected"].values()
    ]
    assert {field for answer in answers for field in answer} == {"scores", "message", "preemption"}
    profiles = [
        each for name in cases_of("descheduler") for each in read_case("descheduler", name)["policy"]["profiles"]
    ]
    assert {name for each in profiles for point in each["plugins"].values() for name in point["enabled"]} == STRATEGIES


@pytest.mark.parametrize(
    "name, point, plugin, field",
    [
        ("varied-default", "score", "ImageLocality", "scores"),
        ("volumes-default", "filter", "VolumeZone", "scores"),
        ("preemption-default", "postFilter", "DefaultPreemption", "preemption"),
    ],
)
def test_a_scheduler_that_lacks_a_plugin_is_found_out(stowage, name, point, plugin, field):
    case = read_case("kube-scheduler", name)
    case["config"]["profiles"] = [{"plugins": {point: {"disabled": [{"name": plugin}]}}}]
    actual, expected = explain(stowage, case)
    assert any(actual[pod][field] != answer[field] for pod, answer in expected.items())


def test_a_plan_that_is_one_eviction_short_is_found_out(stowage):
    case = read_case("descheduler", "low-basic")
    case["policy"]["maxNoOfPodsToEvictTotal"] = len(case["expected"]["evicted"]) - 1
    actual, expected = rebalance(stowage, case)
    assert len(set(expected["evicted"]) - set(actual["evicted"])) == 1
