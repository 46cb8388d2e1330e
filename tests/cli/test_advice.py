"""Answers that lead somewhere: room for a gang, a node that is large enough, a plan's dry run, and usage errors."""

import contextlib
import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT
from fleet import Json, deployment, node, node_name

HOSTS = [node_name("general", i) for i in range(8)]
ONE_CPU = {"cpu": "1"}


def nodes(count: int) -> list[Json]:
    return [node("general", i, {"cpu": "4", "memory": "16Gi"}, "1") for i in range(count)]


def gang(members: int) -> list[Json]:
    """Each member takes a whole node."""
    container = {"name": "main", "image": "train", "resources": {"requests": {"cpu": "4"}}}
    pod = {"restartPolicy": "Never", "containers": [container]}
    template = {"metadata": {"labels": {"scheduling.x-k8s.io/pod-group": "train"}}, "spec": pod}
    named = {"metadata": {"name": "train", "namespace": "ml"}}
    return [
        {"apiVersion": "scheduling.x-k8s.io/v1alpha1", "kind": "PodGroup", **named, "spec": {"minMember": members}},
        {"apiVersion": "batch/v1", "kind": "Job", **named, "spec": {"parallelism": members, "template": template}},
    ]


@pytest.fixture
def write(tmp_path):
    def to_file(*objects: Json) -> Path:
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.json"
        path.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}))
        return path

    return to_file


def half_full(count: int) -> list[Json]:
    """With a Pending pod that is ahead of any new one, and takes the first node to be emptied."""
    web = deployment("shop/web", ONE_CPU, HOSTS[:count] * 2)
    return [*nodes(count), *web, *deployment("data/early", {"cpu": "3"}, [""])]


def test_a_predicted_plan_also_makes_room_for_the_pod_that_is_ahead_of_a_gang(stowage, write, tmp_path):
    def plan(count, *flags):
        search = "make-room", "--predicted", "--iterations=4000", "--workload", write(*gang(2))
        return stowage(*search, "-f", write(*half_full(count)), *flags)

    roomy = json.loads(plan(8, "-o=json").stdout)
    assert len(roomy["placements"]) == 2 and len({move["from"] for move in roomy["moves"]}) == 3
    assert "1 other Pending pod that would get a node too, namely data/early-" in " ".join(plan(8).stdout.split())
    tight = plan(4, "-o=json", "--save", tmp_path / "plan.yaml")
    answer = json.loads(tight.stdout)
    assert (answer["placements"], answer["steeredPlacements"]) == ([], 2)
    assert "data/early-5d8f7c6b9-00000 is Pending too" in answer["unschedulable"][0]["message"]
    assert "moves nothing" in tight.stderr


def test_check_counts_the_nodes_that_a_whole_gang_needs(stowage, write):
    result = stowage("check", "-f", write(*half_full(2)), "--release", write(*gang(3)), status=1)
    assert "Add 4 nodes like" in result.stdout  # One is for the pod that was Pending before.


def test_explain_says_how_large_a_node_must_be(stowage, write):
    def fixes(*objects):
        text = stowage("explain", "-f", write(*objects), "-o=wide").stdout
        return [line.strip() for line in text.splitlines() if line.startswith("  - Add")]

    importer = deployment("data/importer", {"cpu": "6", "memory": "1Gi"}, [""])
    assert fixes(*nodes(1), *importer) == [f"- Add a larger node: like {HOSTS[0]}, with 6 cpu allocatable."]
    [listed] = json.loads(stowage("explain", "-f", write(*nodes(1), *importer), "-o=json").stdout)["pods"]
    assert {"kind": "add-larger-node", "like": HOSTS[0], "allocatable": {"cpu": "6"}}.items() <= listed["fixes"][
        -1
    ].items()
    assert fixes(*half_full(1)) == [f"- Add one node like {HOSTS[0]}."]
    assert fixes(*nodes(1), *deployment("ml/train", {"nvidia.com/gpu": "1"}, [""])) == []


def test_a_dry_run_says_which_moves_of_a_plan_still_stand(stowage, write, tmp_path):
    path = tmp_path / "plan.yaml"
    cluster = [*nodes(4), *deployment("shop/web", ONE_CPU, HOSTS[:4] * 2)]
    search = "shrink", "--predicted", "--iterations=2000", "--save", path, "-o=json"
    plan = json.loads(stowage(*search, "-f", write(*cluster)).stdout)

    def preview(objects, status):
        return json.loads(stowage("apply", path, "--dry-run", "-f", write(*objects), "-o=json", status=status).stdout)

    same = preview(cluster, 0)
    assert [move["stands"] for move in same["moves"]] == [True] * 4 and same["emptied"] == plan["freed"]
    table = stowage("apply", path, "--dry-run", "-f", write(*cluster)).stdout
    assert "Would make 4 of 4 moves, and empty 2 of 2 nodes." in table

    # A move counts on the room that those before it have left.
    staying = [host for host in HOSTS[:4] if host not in plan["freed"]]
    fuller = preview(cluster + deployment("data/late", ONE_CPU, staying[:1]), 1)
    assert [move["stands"] for move in fuller["moves"]] == [True, True, True, False]
    assert "would stay Pending" in fuller["moves"][3]["message"] and len(fuller["notEmptied"]) == 1

    spec = {"maxUnavailable": 0, "selector": {"matchLabels": {"app": "web"}}}
    budget = {"kind": "PodDisruptionBudget", "metadata": {"namespace": "shop", "name": "web"}, "spec": spec}
    held = preview([*cluster, budget], 1)
    assert not any(move["stands"] for move in held["moves"]) and held["emptied"] == []
    assert "-f is for --dry-run" in stowage("apply", path, "-f", write(*cluster), status=2).stderr


def test_a_dry_run_warns_of_an_only_replica_and_can_list_every_name(stowage, write, tmp_path):
    path = tmp_path / "plan.yaml"
    singles = [each for i in range(20) for each in deployment(f"shop/app{i}", {"cpu": "100m"}, [HOSTS[i % 2]])]
    dump = write(*nodes(2), *singles)
    stowage("shrink", "--predicted", "--iterations=500", "--save", path, "-f", dump)
    assert stowage("apply", path, "--dry-run", "-f", dump).stdout.count("the only replica") == 10

    emptied = "apply", path, "--dry-run", "-f", write(*nodes(2))
    assert stowage(*emptied).stdout.count("shop/app") == 8
    assert stowage(*emptied, "-o=wide").stdout.count("shop/app") == 10


def test_the_page_of_shrink_leaves_out_the_devices_of_removed_nodes(stowage, write, tmp_path):
    def devices(host):
        pool = {"name": host, "generation": 1, "resourceSliceCount": 1}
        spec = {"driver": "a.io", "nodeName": host, "pool": pool, "devices": [{"name": "d"}]}
        return {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceSlice", "metadata": {"name": host}, "spec": spec}

    given = {"devices": {"results": [{"request": "r", "driver": "a.io", "pool": HOSTS[0], "device": "d"}]}}
    claim = {"apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaim", "metadata": {"name": "c", "uid": "c"}}
    claim |= {"spec": {"devices": {"requests": [{"name": "r", "exactly": {"deviceClassName": "gpu"}}]}}}
    claim |= {"status": {"allocation": given}}
    dump = write(*nodes(2), *map(devices, HOSTS[:2]), claim, *deployment("shop/web", ONE_CPU, HOSTS[:1]))
    stowage("shrink", "-f", dump, "--iterations=100", "--report", tmp_path / "page.html")
    assert '"label":"Devices allocated","value":"50% → 100%"' in (tmp_path / "page.html").read_text()


def test_a_missing_flag_comes_with_an_example_that_works(stowage):
    example = stowage("rebalance", status=2).stderr.split("`")[1].split()
    assert "--policy" in example
    stowage(*example[1:], "-f", "examples/cluster.yaml")


@pytest.fixture
def error_on_terminal(tmp_path):
    def call(*args):
        screen, terminal = pty.openpty()
        program = os.environ.get("STOWAGE", ROOT / "build/stowage")
        env = {"KUBECONFIG": str(tmp_path / "no-kubeconfig")}
        with subprocess.Popen([program, *args], cwd=ROOT, env=env, stdout=subprocess.DEVNULL, stderr=terminal) as child:
            os.close(terminal)
            shown = b""
            with contextlib.suppress(OSError):  # A terminal fails to read once its other end is closed.
                while more := os.read(screen, 65536):
                    shown += more
        os.close(screen)
        assert child.returncode == 2
        return shown.decode().splitlines()

    return call


def test_a_long_error_wraps_on_a_terminal_only(stowage, error_on_terminal):
    asked = "status", "--seed", "x" * 90
    wrapped = error_on_terminal(*asked)
    [whole] = stowage(*asked, status=2).stderr.splitlines()
    assert len(whole) > 120 >= max(map(len, wrapped)) and " ".join(wrapped).split() == whole.split()


@pytest.mark.parametrize(
    "command, flag, lines",
    [("status", "--seed", 2), ("snapshot", "--kubeconfig", 2), ("status -o json", "--seed", 1), ("run", "--config", 1)],
)
def test_every_kind_of_error_wraps_but_for_a_program_or_a_log(error_on_terminal, command, flag, lines):
    assert len(error_on_terminal(*command.split(), flag, "x" * 90)) == lines


def test_the_words_after_a_long_path_stay_on_one_line(error_on_terminal, tmp_path):
    taken = tmp_path / "report.txt".rjust(90 - len(str(tmp_path)), "x")
    taken.write_text("notes")
    lines = error_on_terminal("status", "-f", "examples/demo.yaml", "--report", taken)
    assert lines[-1].startswith("  exists and is not an .html file; name another")


def test_a_huge_message_is_wrapped_whole(error_on_terminal, write):
    spec = {"containers": [{"name": "main"}], "priorityClassName": "é " * 300_000}
    lines = error_on_terminal("schedule", "-f", write({"kind": "Pod", "metadata": {"name": "a"}, "spec": spec}))
    assert "".join(lines).count("é") == 300_000 and max(map(len, lines)) == 120
