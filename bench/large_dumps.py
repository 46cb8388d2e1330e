"""Times `stowage schedule` and `stowage status` on generated dumps, and prints a row for each.

A dump is NODES,PODS for a List as kubectl prints it, or NODES,PODS,SHAPE for one of make_dump's awkward shapes. It is
written to $TMPDIR, and read from the page cache.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.stowage import BINARY
from harness.system import sealed_environment
from measuring import MAKE_DUMP, print_head, print_row, rounded


def run(command: str, dump: Path) -> tuple[float, float, bytes]:
    """The seconds of CPU, the peak in MiB, and the end of the output."""
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen([BINARY, command, "-f", dump, "-o", "json"], stdout=output, env=sealed_environment())
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            sys.exit(f"stowage {command} exited with status {child.returncode}")
        # Linux counts this script's peak toward that of its next child, so the script must stay small.
        output.seek(max(0, output.tell() - 200))
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output.read()


def time_schedule(dump: Path) -> tuple[float, float, float, float]:
    """The seconds to load, to decide and of CPU, and the peak in MiB."""
    cpu, peak, tail = run("schedule", dump)
    found = re.search(rb'"unschedulable":\[\],"skipped":\[\],"stats":(\{.*?\})', tail)
    if not found:
        sys.exit("not every pending pod was placed")
    stats = json.loads(found[1])
    return stats["loadSeconds"], stats["decideSeconds"], cpu, peak


def size_and_shape(text: str) -> tuple[int, int, str]:
    found = re.fullmatch(r"([1-9]\d*),([1-9]\d*)(?:,([\w-]+))?", text)
    if not found:
        raise argparse.ArgumentTypeError(f"write NODES,PODS or NODES,PODS,SHAPE, not {text}")
    return int(found[1]), int(found[2]), found[3] or ""


def measure(nodes: int, pods: int, shape: str, runs: int, with_status: bool) -> None:
    with tempfile.NamedTemporaryFile() as file:
        dump = Path(file.name)
        subprocess.run([MAKE_DUMP, str(nodes), str(pods), *filter(None, [shape])], stdout=file, check=True)
        os.fsync(file.fileno())  # Or the kernel would write it out during the runs.
        load, decide, cpu, peak = [statistics.median(each) for each in zip(*(time_schedule(dump) for _ in range(runs)))]
        cells = [f"{nodes:,}, {pods:,}" + (f", `{shape}`" if shape else ""), f"{dump.stat().st_size / 1e6:,.0f} MB"]
        cells += [f"{rounded(load)} s", f"{rounded(decide)} s", f"{peak:,.0f}", f"{rounded(cpu)} s"]
        cells.append(f"{rounded(1e6 * cpu / pods)} µs")
        if with_status:
            cells.append(f"{rounded(statistics.median(run('status', dump)[0] for _ in range(runs)))} s")
        print_row(*cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dumps", nargs="+", type=size_and_shape, metavar="DUMP")
    parser.add_argument("--runs", type=int, default=3, help="each figure is the median of this many")
    parser.add_argument("--status", action="store_true", help="also time `status`")
    args = parser.parse_args()
    titles = ["Nodes, pods", "File", "Load", "Decide", "Peak MiB", "CPU", "CPU a pod"]
    print_head(*titles, *(["CPU of `status`"] if args.status else []))
    for nodes, pods, shape in args.dumps:
        measure(nodes, pods, shape, args.runs, args.status)


if __name__ == "__main__":
    main()
