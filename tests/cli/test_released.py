"""What a release has promised still holds. More may be added, and nothing may go. See released/README.md."""

import json
import re

import pytest

from released.contract import FOLDER, RECORDING, annotation_fields, broken_promises, fields

ANSWERS = FOLDER / "answers.jsonl"
# Each is asked of the stored snapshot, and must give the answer that the release gave.
QUESTIONS = [
    "schedule",
    "schedule --preset packing",
    "schedule --drain b1 --drain full --explain",
    "schedule --drain topology.kubernetes.io/zone=a",
    "explain",
    "explain default/db-0 default/share-1 default/pin-1 default/link-1",
    "rebalance --policy relieve.yaml",
    "rebalance --policy relieve.yaml --steer",
    "rebalance --policy relieve.yaml --no-verify",
    "rebalance --policy consolidate.yaml",
    "order",
    "capacity --workload web.yaml --most-idle",
    "capacity --workload giant.yaml --most-idle",
    "capacity --workload web.yaml --by-memory",
    "capacity --workload web.yaml --workload shared.yaml",
    "capacity --workload pinned.yaml --pin-cpus",
    "deploy --workload web.yaml --strategy fill --replicas 2",
    "deploy --workload pinned.yaml --pin-cpus",
    "deploy --workload shared.yaml",
    "deploy --workload linked.yaml",
    "deploy --workload giant.yaml",
]
# These bring out the remaining fields. Some have ties, so their answers are not held.
MODES = ["", " --steer", " --no-verify"]
MORE_QUESTIONS = [
    *(f"rebalance --policy lifetime.yaml -f twins.yaml{mode}" for mode in MODES),
    *(f"rebalance --policy consolidate.yaml{mode}" for mode in MODES),
    "schedule --explain -f crowded.yaml",
    "order -f measured.yaml",
    "order -f measured.yaml --by excess,prefer-no-eviction --node a1 --excess cpu=1",
    "capacity --workload spread.yaml -f boundless.yaml",
]
# Words and advice for people, and timings. Their fields are promised, but not their values.
FREE_TO_CHANGE = {"message", "reason", "blocker", "waitsFor", "notes", "nearest", "fixes", "keys", "stats"}
WRITTEN = [
    "stowage/cpus",
    "scheduling.koordinator.sh/resource-status",
    "scheduling.koordinator.sh/device-allocated",
    "KubeDevice/DeviceInfo",
]


@pytest.fixture
def ask(stowage):
    def call(question, snapshot=FOLDER / "snapshot.json", output="json"):
        command, *flags = question.split()
        status = 1 if question == "deploy --workload giant.yaml" else 0
        flags += ["--now=2030-01-01T00:00:00Z", "-o", output]
        text = stowage(command, "-f", snapshot, *flags, cwd=FOLDER / "inputs", status=status).stdout
        return json.loads(text) if output == "json" else text

    return call


def substance(value):
    if isinstance(value, list):
        return [substance(each) for each in value]
    if not isinstance(value, dict):
        return value
    kept = {key: substance(each) for key, each in value.items() if key not in FREE_TO_CHANGE}
    if isinstance(kept.get("skipped"), str):
        kept["skipped"] = True
    if "kept" in kept:
        kept["kept"].sort(key=lambda each: each["pod"])
    return kept


def without_new_fields(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_new_fields(now[key], then[key]) for key in now if key in then}
    if isinstance(now, list) and isinstance(then, list):
        return [*map(without_new_fields, now, then), *now[len(then) :]]
    return now


def released_answers():
    return dict(map(json.loads, ANSWERS.read_text().splitlines()))


@pytest.mark.parametrize("line", (FOLDER / "flags.txt").read_text().splitlines(), ids=lambda line: line.split()[0])
def test_no_flag_has_gone(stowage, line):
    command, *released = line.split()
    listed = re.findall(r"^  (-[\w,-]+)", stowage(command, "--help").stdout, re.M)
    assert set(released) <= set(",".join(listed).split(","))


def test_no_json_field_has_gone_or_changed_its_type(ask):
    seen = set()
    for question in QUESTIONS + MORE_QUESTIONS:
        mode = " ".join(re.findall(r"^\w+|--steer|--no-verify", question))
        seen.update(f"{mode} {field}" for field in fields(ask(question)))
    assert broken_promises("fields.txt", seen) == []


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_stored_snapshot_gets_the_released_answer(ask, question):
    answer = substance(ask(question))
    if RECORDING and question not in released_answers():
        with ANSWERS.open("a") as file:
            print(json.dumps([question, answer], separators=(",", ":")), file=file)
    released = released_answers()[question]
    assert without_new_fields(answer, released) == released


def test_every_released_answer_is_still_asked_for():
    assert released_answers().keys() == set(QUESTIONS)


@pytest.mark.parametrize("key", WRITTEN)
def test_the_released_answers_rest_on_each_written_annotation(ask, tmp_path, key):
    """So the answers above show that it is still read. The cpuset counts only on a pod without stowage/cpus."""
    snapshot = json.loads((FOLDER / "snapshot.json").read_text())

    def schedule_without(*keys):
        for each in snapshot["items"]:
            for name in keys if each["kind"] == "Pod" else ():
                each["metadata"].get("annotations", {}).pop(name, None)
        (tmp_path / "snapshot.json").write_text(json.dumps(snapshot))
        return ask("schedule", tmp_path / "snapshot.json")["placements"]

    before = schedule_without("stowage/cpus") if key.endswith("resource-status") else schedule_without()
    assert schedule_without(key) != before


def test_deploy_writes_the_released_annotations(ask):
    seen = set()
    for flags in ("pinned.yaml --pin-cpus", "shared.yaml", "linked.yaml"):
        pods = ask(f"deploy --workload {flags}", output="yaml")
        for key, quoted in re.findall(r'^    (\S+/\S+): (".*")$', pods, re.M):
            seen.update(annotation_fields({key: json.loads(quoted)}))
    assert broken_promises("annotations.txt", seen) == []
    assert {line.split()[0] for line in seen} >= set(WRITTEN)
