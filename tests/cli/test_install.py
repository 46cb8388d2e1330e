import json
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ["-f", "cluster.yaml", "-f", "release.yaml"]


def publish_working_tree(run, repository):
    """Commits the files as they now are to a new repository, and returns its URL."""
    run("git", "init", "--bare", repository)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}", "-c", "user.name=test", "-c", "user.email=test"]
    run(*git, "add", "--all")
    run(*git, "commit", "--quiet", "--no-gpg-sign", "--message=The working tree")
    return repository.as_uri()


def compile_commands(root):
    commands = json.loads((root / "build/compile_commands.json").read_text())
    return {each["command"].replace(str(root), "") for each in commands}


@pytest.fixture(params=["cmake --install", "deb", "clone"])
def prefix(request, run, tmp_path):
    if request.param == "deb":
        run("cpack", "--config", "build/CPackConfig.cmake", "-B", tmp_path / "package")
        run("dpkg-deb", "--extract", *(tmp_path / "package").glob("stowage_*.deb"), tmp_path)
    elif request.param == "clone":
        if not request.config.getoption("--from-clone"):
            pytest.skip("takes minutes unless ccache holds the build; ask for it with --from-clone")
        clone = tmp_path / "clone"
        run("git", "clone", publish_working_tree(run, tmp_path / "origin.git"), clone)
        assert "stowage" in run("scripts/run", "--version", cwd=clone).stdout
        # scripts/run and scripts/test must compile alike, or a newcomer would build everything twice.
        assert compile_commands(clone) - compile_commands(ROOT) == set()
        run("cmake", "--build", "build", cwd=clone)
        run("cmake", "--install", "build", "--prefix", tmp_path / "usr", cwd=clone)
        shutil.rmtree(clone)
    else:
        run("cmake", "--install", "build", "--prefix", tmp_path / "usr")
    return tmp_path / "usr"


def test_an_installed_copy_runs_the_example_and_builds_the_plugin(prefix, run, tmp_path):
    examples = prefix / "share/doc/stowage/examples"
    assert "5 placed" in run(prefix / "bin/kubectl-stowage", "schedule", *EXAMPLE, cwd=examples).stdout
    assert "_stowage" in (prefix / "share/bash-completion/completions/stowage").read_text()

    run("cmake", "-S", examples / "plugin", "-B", tmp_path / "plugin", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "plugin")
    assert (
        "shop/web-1 -> " in run(tmp_path / "plugin/keep_headroom", "cluster.yaml", "release.yaml", cwd=examples).stdout
    )
    own_program = run(tmp_path / "plugin/headroom_scheduler", "explain", *EXAMPLE, "-o=json", cwd=examples)
    assert '"KeepHeadroom"' in own_program.stdout
