"""The commands of docs/performance.md that need no control plane, on tiny inputs. Nothing here judges a speed."""

import os
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def script(name):
    return sys.executable, "-B", ROOT / "bench" / name


def test_gpu_packing_counts_the_shares_that_fit(run, tmp_path):
    (tmp_path / "openb_node_list_gpu_node.csv").write_text("sn,cpu_milli,memory_mib,gpu,model\na,64000,65536,2,T4\n")
    (tmp_path / "openb_pod_list_default.csv").write_text("cpu_milli,memory_mib,num_gpu,gpu_milli\n1000,1024,1,400\n")
    # Each card holds two shares of 40%, and the fifth and sixth are refused.
    assert "| default | 80.00 | 95.23 | 80.00 |" in run(*script("gpu_packing.py"), tmp_path, "--traces=default").stdout
    assert "openb_pod_list_cpu250.csv" in run(*script("gpu_packing.py"), tmp_path, "--traces=cpu250", status=1).stderr


def test_large_dumps_prints_a_full_row_for_each_dump(run):
    lines = run(*script("large_dumps.py"), "--runs=1", "--status", "10,100", "60,600,deployments").stdout.splitlines()
    assert [line.split(" | ")[0] for line in lines[2:]] == ["| 10, 100", "| 60, 600, `deployments`"]
    assert {line.count("|") for line in lines} == {9}
    assert "not every pending pod was placed" in run(*script("large_dumps.py"), "1,1000", status=1).stderr


def test_each_row_of_the_benchmarks_table_names_a_benchmark(run):
    program = Path(os.environ.get("STOWAGE", ROOT / "build/stowage")).with_name("stowage_bench")
    benchmarks = run(program, "--benchmark_list_tests").stdout
    table = (ROOT / "docs/performance.md").read_text().split("## Benchmarks")[1].split("\n## ")[0]
    names = re.findall(r"^\| `(\S+)` \|", table, re.M)[1:]
    assert names and [name for name in names if not re.search(f"^{name}", benchmarks, re.M)] == []
