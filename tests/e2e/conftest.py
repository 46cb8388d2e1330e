import pytest

from harness.cluster import Cluster
from harness.control_plane import ControlPlane


@pytest.fixture(scope="session")
def plane(tmp_path_factory):
    """One control plane serves every test."""
    plane = ControlPlane(tmp_path_factory.mktemp("control-plane"))
    try:
        plane.start()
        yield plane
    finally:
        plane.stop()


@pytest.fixture
def cluster(plane, tmp_path):
    """An empty cluster."""
    cluster = Cluster(plane, tmp_path)
    yield cluster
    cluster.close()
    for process in cluster.processes:
        print(f"--- {process.log_path}\n{process.log()[-4000:]}")  # pytest shows it if the test failed.
    for process in cluster.processes:  # .ci/run runs the fault tests against a ThreadSanitizer build.
        report = process.log().partition("Sanitizer")[2]
        assert not report, report[:8000]
