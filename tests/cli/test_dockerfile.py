"""What can be checked of the Dockerfile without a container engine. No image is built, and nothing is compiled."""

import os
import platform
import re
import shlex
import shutil
from fnmatch import fnmatch
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD, RUNTIME = (
    [tuple(line.split(None, 1)) for line in stage.splitlines() if line.strip() and not line.startswith("#")]
    for stage in re.split(r"^(?=FROM )", (ROOT / "Dockerfile").read_text().replace("\\\n", ""), flags=re.M)[1:]
)
IN_THE_BASE_IMAGE = {"libc6", "libgcc-s1", "libstdc++6"}

system = platform.freedesktop_os_release()
on_the_images_system = pytest.mark.skipif(
    dict(RUNTIME)["FROM"] != f"{system['ID']}:{system.get('VERSION_ID')}-slim",
    reason="the names of packages can be checked only on the image's own system",
)


def commands(stage, program):
    every = (shlex.split(each) for word, rest in stage if word == "RUN" for each in rest.split("&&"))
    return [argv for argv in every if argv[0] == program]


def copy(run, arguments, workdir):
    """Does a COPY from the build context."""
    source, destination = arguments.split()
    ignored = [line.strip("/") for line in (ROOT / ".dockerignore").read_text().split()]
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", "--", source).stdout.splitlines()
    kept = [name for name in listed if not any(fnmatch(name, each) or fnmatch(name, f"{each}/*") for each in ignored)]
    assert kept, f"the build context has no {source}"
    for name in filter(lambda name: (ROOT / name).exists(), kept):
        target = workdir / destination / (Path(name).name if name == source else Path(name).relative_to(source))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, target, follow_symlinks=False)


@pytest.fixture
def built(run, tmp_path):
    """Follows the first stage up to compiling. Returns the packages that it asks for, and its command to link."""
    workdir, stand_ins, asked = tmp_path / "workdir", tmp_path / "bin", tmp_path / "asked"
    stand_ins.mkdir()
    for name, body in {"dpkg-query": "exit 1", "sudo": 'exec "$@"', "apt-get": f'echo "$@" >>{asked}'}.items():
        (stand_ins / name).write_text(f"#!/bin/sh\n{body}\n")
        (stand_ins / name).chmod(0o755)
    for word, rest in BUILD:
        if word == "COPY":
            copy(run, rest, workdir)
        elif word == "RUN":
            run("env", f"PATH={stand_ins}:{os.environ['PATH']}", "sh", "-c", rest.split("&&")[0], cwd=workdir)
    _, (_, _, folder, _, target) = commands(BUILD, "cmake")
    steps = run("ninja", "-C", folder, "-t", "commands", target, cwd=workdir).stdout.splitlines()
    return set(asked.read_text().split()), Path(dict(BUILD)["WORKDIR"], folder), steps[-1].split()


def owner(run, pattern):
    return run("dpkg-query", "--search", pattern).stdout.split(":")[0]


def with_dependencies(run, packages):
    listing = run("dpkg-query", "--show", "--showformat=${Package} ${Depends}\n").stdout
    needs = {name: rest for name, *rest in (re.findall(r"[a-z][\w.+-]+", line) for line in listing.splitlines())}
    found = set()
    while packages := packages - found:
        found |= packages
        packages = {each for name in packages for each in needs.get(name, ())}
    return found


def test_the_image_runs_the_file_that_the_first_stage_links(built):
    _, folder, link = built
    stage, source, destination = dict(RUNTIME)["COPY"].split()
    assert dict(BUILD)["FROM"] == f"{dict(RUNTIME)['FROM']} AS {stage.removeprefix('--from=')}"
    assert Path(source) == folder / link[link.index("-o") + 1]
    assert [Path(dict(BUILD)["WORKDIR"], path) for _, path in commands(BUILD, "strip")] == [Path(source)]
    assert dict(RUNTIME)["ENTRYPOINT"] == f'["{destination}"]'
    ((_, _, target, name),) = commands(RUNTIME, "ln")
    assert (Path(name).with_name(target), Path(name).name) == (Path(destination), "kube-scheduler")


@on_the_images_system
def test_the_first_stage_installs_every_library_that_it_links(run, built):
    packages, _, link = built
    linked = {owner(run, each) for each in link if re.fullmatch(r"/usr/lib/.*\.(a|so[.\d]*)", each)}
    assert linked and linked - with_dependencies(run, packages) == set()


@on_the_images_system
def test_the_image_installs_every_library_that_the_program_loads(run):
    (install,) = (argv for argv in commands(RUNTIME, "apt-get") if argv[1] == "install")
    packages = {each for each in install[2:] if not each.startswith("-")}
    # The build's own packages have brought each library here, so a misspelt or outdated name is unknown.
    run("dpkg-query", "--show", *(each for each in packages if each.startswith("lib")))
    dynamic = run("readelf", "--dynamic", os.environ.get("STOWAGE", ROOT / "build/stowage")).stdout
    loaded = {owner(run, f"*-linux-gnu/{each}") for each in re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)}
    assert loaded and loaded - IN_THE_BASE_IMAGE - packages == set()


def test_the_images_user_is_a_number_so_that_the_kubelet_can_tell_it_is_not_root():
    assert re.fullmatch(r"[1-9]\d*:[1-9]\d*", dict(RUNTIME)["USER"])
