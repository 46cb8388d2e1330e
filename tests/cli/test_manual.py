"""The manual is held to the program: its examples, its flags, its JSON fields and its links."""

import json
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The exit status and one fact of each command that the README gives without its output.
README_FACTS = {
    "explain": (0, "to pool=general in the nodeSelector"),
    "check": (1, "stalls at 4 of 6"),
    "drill outage": (1, "stuck after 3 of 3 outages"),
    "drill drain": (1, "Blocked: shop/ledger-1 on b1"),
    "shrink": (0, "4 of 8 nodes can go"),
    "make-room": (0, "The pod fits, after 1 move"),
    "rebalance": (0, "Overutilized nodes: 1 → 0 of 7"),
}
# The keys below these fields are names from the cluster, and no part of the format.
FREE_MAPS = {"scores", "requests", "percent", "thresholds", "targetThresholds", "keys", "cpus", "claims"}


def console_examples():
    """Each command of a console block, with its output, and its exit status where `echo $?` shows that."""
    for page in PAGES:
        for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
            for example in re.split(r"^\$ (?!echo \$\?)", block.replace("\\\n", ""), flags=re.M)[1:]:
                command, _, rest = example.partition("\n")
                shown, _, status = rest.partition("$ echo $?\n")
                program, *args = shlex.split(command)
                assert program in ("stowage", "scripts/run"), f"{page.name}: {command}"
                yield pytest.param(args, shown, int(status) if status else None, id=f"{page.stem}: {' '.join(args)}")


def without_timings(text):
    return re.sub(r"[\d.]+ m?s\b", "", text)


def abridged_like(shown, printed):
    """The output, with `...` in place of the lines that a line of `...` in the example stands for."""
    parts = re.split(r"^\.\.\.\n", shown, flags=re.M)
    return shown if re.fullmatch(r"(?:.*\n)+".join(map(re.escape, parts)), printed) else printed


def fields_of(value):
    if isinstance(value, list):
        return set().union(*map(fields_of, value))
    if isinstance(value, dict):
        return set(value).union(*(fields_of(each) for key, each in value.items() if key not in FREE_MAPS))
    return set()


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors_of(page):
    titles = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.fixture
def in_checkout(stowage, tmp_path):
    """Runs a command beside examples/, in a folder where it may save a file."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return lambda *args, **options: stowage(*args, cwd=tmp_path, **options)


@pytest.mark.parametrize("args, shown, status", list(console_examples()))
def test_an_example_shows_what_its_command_prints(in_checkout, args, shown, status):
    result = in_checkout(*args, status=status)
    shown = without_timings(shown)
    assert abridged_like(shown, without_timings(result.stderr + result.stdout)) == shown


def test_the_readme_and_the_guide_have_examples_to_run():
    assert {"README", "guide"} <= {each.id.split(":")[0] for each in console_examples()}


@pytest.mark.parametrize("command", re.findall(r"^scripts/run (.*?) +#", PAGES[0].read_text(), re.M))
def test_the_readmes_other_commands_answer(stowage, command):
    status, fact = README_FACTS[command.partition(" -f ")[0]]
    repeatable = ["--iterations=2000", "--threads=1"] if command.startswith(("shrink", "make-room")) else []
    assert fact in stowage(*shlex.split(command), *repeatable, status=status).stdout


def test_the_json_reference_names_every_field_of_the_examples(in_checkout):
    reference = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", (ROOT / "docs/json.md").read_text()))))
    for example in console_examples():
        args = example.values[0]
        answer = json.loads(in_checkout(*args, "-o", "json", status=None).stdout)
        assert fields_of(answer) - reference == set(), args


def test_the_manual_names_every_flag(stowage):
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    commands = re.findall(r"^  ([a-z][\w-]+)  ", stowage("--help").stdout, re.M)
    assert "schedule" in commands
    for command in commands:
        for flag in re.findall(r"^  (?:-\w,)?(--[\w-]+)", stowage(command, "--help").stdout, re.M):
            assert flag in manual, f"{command} {flag}"


def test_the_runbook_has_a_section_for_every_alert():
    alerts = re.findall(r"alert: (\w+)", (ROOT / "deploy/helm/stowage/files/alerts.yaml").read_text())
    assert alerts
    assert {alert.lower() for alert in alerts} <= anchors_of(ROOT / "docs/runbook.md")


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}) |" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
