"""Runs clang-tidy on each unit of a build, except those that it has found clean before.

Usage: tidy.py BUILD_FOLDER [PATTERN...]. Patterns narrow it to the units whose paths match one.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / ".clang-tidy"
# From version 22 on, its checks pass over system headers, where it used to spend half of its time.
TIDY = ["clang-tidy-22", "--quiet", f"--config-file={CONFIG}"]
RELAXED_FOR_TESTS = ["--checks=-performance-inefficient-string-concatenation"]  # They join manifests with +.
VERDICTS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stowage/clang-tidy"

Unit = dict[str, str]


def fingerprint(unit: Unit, version: bytes) -> str | None:
    """A hash of all that the verdict rests on, or None if the unit cannot be preprocessed."""
    argv = shlex.split(unit["command"])
    del argv[argv.index("-o") : argv.index("-o") + 2]
    # Unlike plain -E, this keeps what checks also read: NOLINT comments, macros and indentation.
    argv = [each for each in argv if each != "-c"] + ["-E", "-frewrite-includes"]
    text = subprocess.run(argv, cwd=unit["directory"], capture_output=True)
    if text.returncode != 0:
        return None
    parts = [version, CONFIG.read_bytes(), shlex.join(TIDY + argv).encode(), text.stdout]
    return hashlib.sha256(b"\0".join(parts).replace(bytes(ROOT), b"")).hexdigest()  # Clones share their verdicts.


def check(unit: Unit, build: str, version: bytes) -> str:
    key = fingerprint(unit, version)
    if key and (VERDICTS / key).exists():
        return "unchanged"
    relaxed = RELAXED_FOR_TESTS if Path(unit["file"]).is_relative_to(Path(build, "tests").resolve()) else []
    result = subprocess.run([*TIDY, *relaxed, "-p", build, unit["file"]], capture_output=True, text=True)
    if result.returncode != 0 or result.stdout:
        print(f"{unit['file']}:\n{result.stdout}{result.stderr}", flush=True)
        return "faulty"
    if key and key == fingerprint(unit, version):  # It may have been edited meanwhile.
        (VERDICTS / key).touch()
    return "clean"


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    build, pattern = sys.argv[1], "|".join(sys.argv[2:])
    every_unit: list[Unit] = json.loads(Path(build, "compile_commands.json").read_text())
    units = [each for each in every_unit if re.search(pattern, each["file"])]
    if not units:
        sys.exit(f"No unit in {build} matches {pattern!r}.")
    version = re.sub(rb"Host CPU.*", b"", subprocess.check_output([TIDY[0], "--version"]))
    VERDICTS.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        counts = Counter(pool.map(lambda unit: check(unit, build, version), units))
    print("clang-tidy: " + ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("unchanged", "clean", "faulty")))
    sys.exit(counts["faulty"] > 0)


if __name__ == "__main__":
    main()
