import json
import os
import subprocess
from pathlib import Path

import pytest
from fleet import fleet

ROOT = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    parser.addoption(
        "--from-clone", action="store_true", help="also build and install a fresh clone, which takes minutes"
    )


@pytest.fixture
def run(tmp_path):
    """Runs a command from the root of the repository, with no kubeconfig within its reach."""

    def call(*argv, status=0, cwd=ROOT, **options):
        env = {name: value for name, value in os.environ.items() if not name.startswith("KUBERNETES_")}
        env["KUBECONFIG"] = str(tmp_path / "no-kubeconfig")
        result = subprocess.run(argv, cwd=cwd, env=env, capture_output=True, text=True, **options)
        assert "Sanitizer" not in result.stderr, result.stderr[-4000:]  # Its exit status, 1, may be the expected one.
        assert result.returncode in ((0, 1) if status is None else (status,)), (
            result.stdout[-2000:] + result.stderr[-2000:]
        )
        return result

    return call


@pytest.fixture
def stowage(run):
    return lambda *args, **options: run(os.environ.get("STOWAGE", ROOT / "build/stowage"), *args, **options)


@pytest.fixture
def on_fleet(stowage, tmp_path):
    """Runs a command on fleet.py's cluster, with any more objects laid over it."""

    def call(*args, more=(), **options):
        (tmp_path / "fleet.json").write_text(json.dumps({"kind": "List", "items": [*fleet(), *more]}))
        return stowage(*args, "-f", tmp_path / "fleet.json", **options)

    return call
