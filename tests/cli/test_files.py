"""Dumps as other tools leave them, and the file that --report writes."""

import json
import resource
import signal
import tarfile

import pytest

NODE = {"metadata": {"name": "n", "uid": "n"}, "status": {"allocatable": {"cpu": "1", "pods": "9"}}}
POD = {"metadata": {"name": "p", "namespace": "shop", "uid": "p"}, "spec": {"containers": [{"name": "main"}]}}
NODES = {"kind": "NodeList", "apiVersion": "v1", "items": [NODE]}
PODS = {"kind": "PodList", "apiVersion": "v1", "items": [POD]}
BUNDLE = {
    "analysis.json": [{"name": "check", "involvedObject": {"kind": "Pod", "apiVersion": "v1"}}],
    "cluster-info/cluster_version.json": {"string": "v1.34.0"},
    "cluster-resources/auth-cani-list/pods.json": [{"verbs": ["get"]}],
    "cluster-resources/events/shop.json": {"metadata": {}, "items": [{"metadata": {"name": "e"}}]},
    "cluster-resources/nodes.json": NODES,
    "cluster-resources/pods/shop.json": PODS,
    "cluster-resources/pods-errors.json": None,
    "host-collectors/empty.json": "",
}
MUST_GATHER = {
    "image/cluster-scoped-resources/core/nodes/n.yaml": {"kind": "Node", **NODE},
    "image/etcd_info/endpoint_health.json": [{"health": True}],
    "image/monitoring/status.json": "error: unable to upgrade connection",
    "image/namespaces/shop/core/pods.yaml": PODS,
}
PLAIN = {"nodes.json": NODES, "pods.json": PODS}
PLACED = [{"pod": "shop/p", "node": "n"}]


@pytest.fixture
def folder(tmp_path):
    def make(files):
        for name, content in files.items():
            path = tmp_path / "input" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / "input"

    return make


@pytest.mark.parametrize(
    "files, warning",
    [
        (BUNDLE, "passed over 5 files"),
        ({**BUNDLE, "cluster-resources/pods/shop.json": [POD]}, "passed over"),
        ({**BUNDLE, "cluster-resources/pods/shop.json": {"metadata": {}, "items": [POD]}}, "passed over"),
        ({**BUNDLE, "cluster-resources/pods/empty.json": {"metadata": {}, "items": None}}, "passed over"),
        ({**BUNDLE, "cluster-resources/pods-errors.json": {"bank": "forbidden"}}, "objects may be missing"),
        (MUST_GATHER, "passed over 2 files"),
        ({**PLAIN, "renovate.json": {"extends": ["base"]}}, "renovate.json"),
        ({"export.json": {"pods": [POD], "nodes": [NODE], "pvs": None}}, ""),
        ({"export.json": {"pods": [POD], "nodes": [NODE], "schedulerConfig": {"profiles": []}}}, "is not applied"),
        ({"dump.json": f"{json.dumps(NODES)}\n{json.dumps(PODS)}\nCluster info dumped to standard output\n"}, ""),
        ({"dump.yaml": f"--- {json.dumps(NODES)}\n--- {json.dumps(PODS)}\nCluster info dumped to /out"}, ""),
    ],
)
def test_the_cluster_is_found_among_other_things(stowage, folder, files, warning):
    result = stowage("schedule", "-f", folder(files), "-o", "json")
    assert json.loads(result.stdout)["placements"] == PLACED
    assert warning in result.stderr if warning else not result.stderr


@pytest.mark.parametrize(
    "files, error",
    [
        ({**BUNDLE, "cluster-resources/pods/shop.json": json.dumps(PODS)[:-9]}, "cut off"),
        ({**MUST_GATHER, "image/namespaces/shop/core/pods.yaml": ""}, "is empty"),
        ({**PLAIN, "pods.json": POD}, "kind: is missing"),
        ({**PLAIN, "pods.json": "Error from server (Forbidden): pods is forbidden"}, "not the whole cluster"),
        ({"renovate.json": {"extends": ["base"]}}, "kind: is missing"),
    ],
)
def test_no_file_is_passed_over_that_may_hold_objects(stowage, folder, files, error):
    assert error in stowage("schedule", "-f", folder(files), status=2).stderr


def test_an_archive_is_to_be_unpacked(stowage, folder, tmp_path):
    with tarfile.open(tmp_path / "bundle.tar.gz", "w:gz") as archive:
        archive.add(folder(BUNDLE), "bundle")
    assert "unpack it" in stowage("schedule", "-f", tmp_path / "bundle.tar.gz", status=2).stderr


def test_a_report_is_written_whole_or_not_at_all(stowage, folder, tmp_path):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1024, 1024))

    report, link = tmp_path / "report.html", tmp_path / "latest.html"
    report.write_text("earlier")
    report.chmod(0o640)
    link.symlink_to(report.name)
    command = ["schedule", "-f", folder(PLAIN), "--report", link]
    assert not stowage(*command, status=2, preexec_fn=fill_the_disk).stdout
    assert report.read_text() == "earlier"
    stowage(*command)
    assert report.read_text().rstrip().endswith("</html>")
    assert link.is_symlink() and report.stat().st_mode & 0o777 == 0o640
    assert {each.name for each in tmp_path.iterdir()} == {"input", "report.html", "latest.html"}
